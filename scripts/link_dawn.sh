#!/bin/sh
# Makes a library that WGTENSOR_WEBGPU can name from the Dawn in npm's webgpu package, on Linux.
#
#   link_dawn.sh node_modules/webgpu/dist/linux-x64/dawn.node FOLDER
#
# That addon has all of webgpu.h but exports none of it. FOLDER/libwebgpu_dawn.so links to a copy,
# and exports each call at the place that its symbol table gives.
set -eu
addon=$1
folder=$2
symbols=$(nm "$addon")
place_of() { echo "$symbols" | awk -v name="$1" '$3 == name { print "0x" $1 }'; }

mkdir -p "$folder"
cp "$addon" "$folder/dawn.node"
${CC:-cc} -shared -fPIC -Wl,-rpath,'$ORIGIN' -o "$folder/libwebgpu_dawn.so" \
  -x c - -x none "$folder/dawn.node" <<SOURCE
extern char napi_register_module_v1[];
#define AT(place) (void*)(napi_register_module_v1 - $(place_of napi_register_module_v1) + place)

__attribute__((constructor)) static void start(void) {
  void* (*native_calls)(void) = AT($(place_of _ZN4dawn6native8GetProcsEv));
  void (*use_calls)(void*) = AT($(place_of dawnProcSetProcs));
  use_calls(native_calls());
}

#define EXPORT(name, place) \\
  static void* find_##name(void) { return AT(place); } \\
  void name(void) __attribute__((ifunc("find_" #name)));
$(echo "$symbols" | awk '$3 ~ /^wgpu[A-Za-z]+$/ { print "EXPORT(" $3 ", 0x" $1 ")" }')

/* The loader wants Node's calls, though none is needed. */
$(echo "$symbols" | awk '$1 == "U" && $2 !~ /@/ { print "void " $2 "(void) {}" }')
SOURCE

#!/bin/sh
# Installs into a folder, from conda-forge, what builds and tests the JavaScript package.
set -eu

folder=$1
if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "The JavaScript package is built with tools from conda-forge; install micromamba first." >&2
  exit 1
fi

install() {
  echo "Installing $2"
  "$conda" create --quiet --yes --prefix "$folder/$1" --override-channels --channel conda-forge "$2"
}

install emscripten emscripten=4.0.9
# That package pins an older Binaryen, with which an optimised link fails.
install binaryen binaryen=121
# Dawn refuses Debian's older software adapter.
if [ "$(uname)" = Linux ]; then install lavapipe mesa-lavapipe=26; fi

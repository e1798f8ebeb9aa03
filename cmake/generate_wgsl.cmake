# Run with -P. Writes two files into OUTPUT from the WGSL files in SOURCES:
#   embedded_wgsl.cpp  their text, by name
#   portable_wgsl.inc  portable.wgsl as C++ (see src/graph/portable.hpp)

cmake_minimum_required(VERSION 3.25)

set(table "")
foreach(path IN LISTS SOURCES)
  cmake_path(GET path STEM name)
  file(READ "${path}" text)
  if(STRIP_COMMENTS)
    string(REGEX REPLACE "(^|\n)( *//[^\n]*\n)+" "\\1" text "${text}")
  endif()
  string(APPEND table "  if (name == \"${name}\") return R\"wgsl(${text})wgsl\";\n")
  if(name STREQUAL "portable")
    set(portable "${text}")
  endif()
endforeach()

file(WRITE "${OUTPUT}/embedded_wgsl.cpp"
  "#include \"kernels/library.hpp\"\n\n"
  "std::string_view wgt::kernels::embedded_wgsl(std::string_view name) {\n${table}  return {};\n}\n")

string(REGEX REPLACE "//[^\n]*" "" portable "${portable}")
string(REGEX REPLACE "([a-z_0-9]+): ([a-z0-9]+)" "\\2 \\1" portable "${portable}")
string(REGEX REPLACE "\nconst " "\ninline constexpr auto " portable "${portable}")
string(REGEX REPLACE "\nfn " "\ninline auto " portable "${portable}")
string(REGEX REPLACE "([ (])let " "\\1const auto " portable "${portable}")
string(REGEX REPLACE "([ (])var " "\\1auto " portable "${portable}")
file(WRITE "${OUTPUT}/portable_wgsl.inc" "${portable}")

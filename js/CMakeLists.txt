# WebAssembly modules with no generated JavaScript: src/core.ts loads one of them.
file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
add_library(wgtensor_bindings OBJECT ${sources})
target_include_directories(wgtensor_bindings PUBLIC core "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(wgtensor_bindings PUBLIC wgtensor)
target_link_options(wgtensor_bindings INTERFACE
  --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH -sABORTING_MALLOC=0 -sSTACK_SIZE=1MB
  -sINITIAL_HEAP=2MB -Wl,--stack-first -Wl,--wrap=strtod -Wno-version-check
  # Inlining a large function only makes its caller compress worse.
  -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=16)

function(add_module name)
  add_executable(${name}_wasm ${ARGN})
  target_link_libraries(${name}_wasm PRIVATE wgtensor_bindings)
  set_target_properties(${name}_wasm PROPERTIES OUTPUT_NAME ${name} SUFFIX .wasm)
  # Functions of like names have like code, which compresses better side by side.
  target_link_options(${name}_wasm PRIVATE --profiling-funcs)
  add_custom_command(TARGET ${name}_wasm POST_BUILD
    COMMAND "$ENV{EM_BINARYEN_ROOT}/bin/wasm-opt" ${name}.wasm --output ${name}.wasm
            --enable-bulk-memory --enable-exception-handling --enable-multivalue
            --enable-nontrapping-float-to-int --enable-reference-types --enable-sign-ext
            --reorder-functions-by-name)
endfunction()

# The linker drops what is not bound, so a page that needs only arrays downloads less.
add_module(wgtensor core/models/none.cpp)
add_module(wgtensor-models core/models/networks.cpp core/models/transforms.cpp)

# A WebAssembly module with no generated JavaScript: src/core.ts loads it.
file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
add_executable(wgtensor_wasm ${sources})
target_include_directories(wgtensor_wasm PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(wgtensor_wasm PRIVATE wgtensor)
target_link_options(wgtensor_wasm PRIVATE
  --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH -sABORTING_MALLOC=0 -sSTACK_SIZE=1MB
  -sINITIAL_HEAP=2MB -Wl,--stack-first -Wno-version-check)
set_target_properties(wgtensor_wasm PROPERTIES OUTPUT_NAME wgtensor SUFFIX .wasm)

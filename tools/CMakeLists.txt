find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# The tests hold the library to the same measurement.
add_library(wgtensor_accuracy STATIC accuracy.cpp math_functions.cpp)
target_include_directories(wgtensor_accuracy PUBLIC .)
target_link_libraries(wgtensor_accuracy PUBLIC wgtensor)

add_executable(wgtensor_cli main.cpp report.cpp
  bench/measure.cpp bench/programs.cpp bench/suites.cpp bench/sweep.cpp)
target_link_libraries(wgtensor_cli PRIVATE wgtensor_accuracy CLI11::CLI11 nlohmann_json::nlohmann_json)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_BINDIR}"
           OUTPUT_VARIABLE library_from_binary)
set_target_properties(wgtensor_cli PROPERTIES
  OUTPUT_NAME wgtensor
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${library_from_binary}")
target_compile_definitions(wgtensor_cli PRIVATE WGTENSOR_VERSION="${PROJECT_VERSION}")
install(TARGETS wgtensor_cli)

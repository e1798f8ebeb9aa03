find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The build folder holds a package that can be imported and type-checked as it is.
set(package "${CMAKE_CURRENT_BINARY_DIR}/wgtensor")
file(MAKE_DIRECTORY "${package}")
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" wgtensor/*.py wgtensor/py.typed)
foreach(file IN LISTS python_files)
  configure_file("${file}" "${file}" COPYONLY)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(_core PRIVATE wgtensor)
target_include_directories(_core PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(_core PRIVATE WGTENSOR_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")

add_custom_command(
  OUTPUT "${package}/_core.pyi"
  COMMAND "${Python_EXECUTABLE}" -m nanobind.stubgen --quiet --module wgtensor._core --output-file "${package}/_core.pyi"
          --pattern-file "${CMAKE_CURRENT_SOURCE_DIR}/stub_patterns.txt"
  DEPENDS _core stub_patterns.txt "${package}/_protocols.py")
add_custom_target(wgtensor_stubs ALL DEPENDS "${package}/_core.pyi")

if(SKBUILD)
  install(TARGETS _core DESTINATION wgtensor COMPONENT python)
  install(FILES "${package}/_core.pyi" DESTINATION wgtensor COMPONENT python)
endif()

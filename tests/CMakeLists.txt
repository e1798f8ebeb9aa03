find_package(GTest REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter)

# NumPy writes the inputs and the right answers, as an oracle that shares no code with the library.
set(numpy_cases "${CMAKE_CURRENT_BINARY_DIR}/numpy_cases")
add_custom_command(
  OUTPUT "${numpy_cases}/operations.txt"
  COMMAND Python::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/write_numpy_cases.py" "${numpy_cases}"
  DEPENDS write_numpy_cases.py)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wgtensor_tests ${sources} "${numpy_cases}/operations.txt")
target_include_directories(wgtensor_tests PRIVATE $<TARGET_PROPERTY:wgtensor,INCLUDE_DIRECTORIES>)
target_link_libraries(wgtensor_tests PRIVATE wgtensor_accuracy GTest::gtest_main)
# Optimising the tests would double the time of a build and gain nothing.
target_compile_options(wgtensor_tests PRIVATE -O0 -ffp-contract=off)

include(GoogleTest)
gtest_discover_tests(wgtensor_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST TEST_FILTER -Dawn*)

# The Makefile provides Dawn, and a software adapter that it accepts.
add_test(NAME on_dawn COMMAND wgtensor_tests "--gtest_filter=Dawn*:Profiling.*:RandomPrograms.*/gpu")
set_tests_properties(on_dawn PROPERTIES COST 100 ENVIRONMENT
  "WGTENSOR_WEBGPU=${PROJECT_BINARY_DIR}/dawn/libwebgpu_dawn.so;VK_ADD_DRIVER_FILES=${PROJECT_SOURCE_DIR}/.web-tools/lavapipe/share/vulkan/icd.d")

file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
foreach(path IN LISTS python_tests)
  cmake_path(GET path STEM name)
  add_test(NAME "python.${name}" COMMAND Python::Interpreter -B -m pytest --quiet "${path}")
  # These are the longest, so they start first.
  set_tests_properties("python.${name}" PROPERTIES
    COST 100 ENVIRONMENT "WGTENSOR_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endforeach()

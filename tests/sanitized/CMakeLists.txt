# The tests that sanitizers have most to say about, and with AddressSanitizer the fuzzers.
find_package(GTest REQUIRED)

set(suites threads)
if(WGTENSOR_SANITIZE MATCHES address)
  list(APPEND suites bad_input faults files loss random_program)
  list(APPEND helpers ../random_program.cpp)
  foreach(parser einsum npy archive)
    add_executable(fuzz_${parser} fuzz_${parser}.cpp)
    target_link_libraries(fuzz_${parser} PRIVATE wgtensor)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
    add_test(NAME fuzz_${parser} COMMAND fuzz_${parser} -seed=1 -runs=100000 -max_len=600
             -malloc_limit_mb=64 "-dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict")
  endforeach()
endif()
list(TRANSFORM suites REPLACE ".+" "../\\0_test.cpp")

add_executable(sanitized_tests ../support.cpp ${helpers} ${suites})
target_include_directories(sanitized_tests PRIVATE $<TARGET_PROPERTY:wgtensor,INCLUDE_DIRECTORIES>)
target_link_libraries(sanitized_tests PRIVATE wgtensor GTest::gtest_main)
target_compile_options(sanitized_tests PRIVATE -O0)
add_test(NAME sanitized_tests COMMAND sanitized_tests "--gtest_filter=-Random*limits:Random*Exact*")
# The driver and WebGPU are not instrumented, so their own locks and leaks cannot be judged.
set_tests_properties(sanitized_tests PROPERTIES ENVIRONMENT
  "TSAN_OPTIONS=ignore_noninstrumented_modules=1 halt_on_error=1;LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp")

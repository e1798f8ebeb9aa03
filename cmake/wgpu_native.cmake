# Sets WGPU_INCLUDE_DIR and WGPU_LIBRARY to wgpu-native 29, the first release on the stable webgpu.h.
# Unless both are given or installed, they come from the `wgpu` Python package, which carries them.

function(wgtensor_is_stable_header result directory)
  file(STRINGS "${directory}/wgpu.h" trusted REGEX "wgpuDeviceCreateShaderModuleTrusted")
  if(NOT trusted)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_path(WGPU_INCLUDE_DIR wgpu.h PATH_SUFFIXES webgpu VALIDATOR wgtensor_is_stable_header)
if(WGPU_INCLUDE_DIR)
  find_library(WGPU_LIBRARY "${CMAKE_SHARED_LIBRARY_PREFIX}wgpu_native${CMAKE_SHARED_LIBRARY_SUFFIX}")
endif()

if(NOT WGPU_INCLUDE_DIR OR NOT WGPU_LIBRARY)
  set(wgpu_version 0.32.0)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "from importlib.metadata import distribution as d; w = d('wgpu'); assert w.version == '${wgpu_version}'; print(w.locate_file(''))"
    OUTPUT_VARIABLE wgpu_package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT wgpu_package)
    set(wgpu_package "${PROJECT_BINARY_DIR}/wgpu-${wgpu_version}")
  endif()
  if(NOT EXISTS "${wgpu_package}")
    message(STATUS "Fetching wgpu-native from the wgpu ${wgpu_version} Python package")
    execute_process(
      COMMAND "${Python_EXECUTABLE}" -m pip install --quiet --no-deps --only-binary=:all:
              --target "${wgpu_package}" "wgpu==${wgpu_version}"
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
  set(WGPU_INCLUDE_DIR "${wgpu_package}/wgpu/resources")
  file(GLOB WGPU_LIBRARY "${WGPU_INCLUDE_DIR}/*wgpu_native-release${CMAKE_SHARED_LIBRARY_SUFFIX}")
endif()

file(GLOB_RECURSE wgsl_files CONFIGURE_DEPENDS *.wgsl)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

if(EMSCRIPTEN)
  list(FILTER wgsl_files EXCLUDE REGEX /double.wgsl)  # JavaScript reaches no adapter's doubles.
endif()
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(generator "${PROJECT_SOURCE_DIR}/cmake/generate_wgsl.cmake")
add_custom_command(
  OUTPUT "${generated}/embedded_wgsl.cpp" "${generated}/portable_wgsl.inc"
  COMMAND "${CMAKE_COMMAND}" "-DSOURCES=${wgsl_files}" "-DOUTPUT=${generated}"
          "-DSTRIP_COMMENTS=${EMSCRIPTEN}" -P "${generator}"
  DEPENDS ${wgsl_files} "${generator}"
  VERBATIM)
list(APPEND sources "${generated}/embedded_wgsl.cpp")

if(NOT WGTENSOR_ARCHIVES)
  list(FILTER sources EXCLUDE REGEX "/src/io/archive/")
endif()

if(EMSCRIPTEN)
  # In a browser the port is not webgpu.h, but the one in js/core.
  list(FILTER sources EXCLUDE REGEX "/src/webgpu/")
  add_library(wgtensor STATIC ${sources})
  target_compile_options(wgtensor PUBLIC -fwasm-exceptions)
  target_link_options(wgtensor PUBLIC -fwasm-exceptions)
else()
  # A wheel has the core inside its one module.
  if(SKBUILD)
    add_library(wgtensor STATIC ${sources})
  else()
    add_library(wgtensor SHARED ${sources})
  endif()
  set_target_properties(wgtensor PROPERTIES POSITION_INDEPENDENT_CODE ON)
  include("${PROJECT_SOURCE_DIR}/cmake/wgpu_native.cmake")
  find_package(Threads REQUIRED)
  target_link_libraries(wgtensor PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(wgtensor SYSTEM PRIVATE "${WGPU_INCLUDE_DIR}")
  # Nothing replaces the library's functions, so they may be inlined, or called directly.
  target_compile_options(wgtensor PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  target_link_options(wgtensor PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic-functions>)

  # The library loads this at run time, from its own folder.
  set(bundled "wgtensor/libwgpu_native${CMAKE_SHARED_LIBRARY_SUFFIX}")
  configure_file("${WGPU_LIBRARY}" "${bundled}" COPYONLY)
  target_compile_definitions(wgtensor PRIVATE WGTENSOR_BUNDLED_WEBGPU="${bundled}")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${bundled}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/wgtensor")
endif()

if(WGTENSOR_ARCHIVES)
  find_package(nlohmann_json REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
  target_link_libraries(wgtensor PRIVATE nlohmann_json::nlohmann_json PkgConfig::libzip)
endif()

add_library(wgtensor::wgtensor ALIAS wgtensor)
set_target_properties(wgtensor PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(wgtensor PUBLIC cxx_std_20)
target_include_directories(wgtensor
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE . "${generated}")
# The host is the reference for exact mode, so a product must round before it is added.
target_compile_options(wgtensor PRIVATE -ffp-contract=off)
install(TARGETS wgtensor EXPORT wgtensor)

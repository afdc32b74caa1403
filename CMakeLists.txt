cmake_minimum_required(VERSION 3.25)
project(nearmiss VERSION 0.1.0 LANGUAGES C CXX)  # FindHDF5 needs C.

option(NEARMISS_TESTS "Build the tests and benchmarks" ON)
option(NEARMISS_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  nearmiss_precompile()
endif()

add_subdirectory(model)
add_subdirectory(oracles)
add_subdirectory(samplers)
add_subdirectory(reports)
add_subdirectory(harness)
if(NEARMISS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

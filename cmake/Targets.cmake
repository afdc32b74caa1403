option(NEARMISS_UNITY "Compile the files of a folder together, which is quicker from cold" ON)

# Usage: nearmiss_configure(TARGET [COLD] [NO_PRECOMPILED])
# COLD is for code that takes little of a run's time. It compiles much sooner at -O1.
function(nearmiss_configure target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD;NO_PRECOMPILED" "" "")
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/nearmiss>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno
    # Fusing a multiply and an add at the compiler's whim would let the oracle and its auditor place
    # one vertex differently.
    -ffp-contract=off
    # The code goes into shared libraries: ours, and users' controllers.
    -fPIC -fno-semantic-interposition)
  # Each instruction set costs a compilation of the vector code, and this one serves only processors
  # from before 2010. They get the portable code.
  target_compile_definitions(${target} PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)
  # GCC collects its garbage from 128 MB on, which takes a twelfth of its time. The code is the same.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1000000>)
  if(NEARMISS_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # It takes an included source file for a header.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  # GCC takes the level of optimisation from the precompiled header, so each level has its own.
  set(precompiled nearmiss_precompiled)
  if(arg_COLD)
    set(precompiled nearmiss_precompiled_cold)
    # At that level GCC 12 takes strings in a brace-initialised struct for uninitialised.
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1> -Wno-maybe-uninitialized)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${NEARMISS_WARNINGS_AS_ERRORS})
  if(TARGET ${precompiled} AND NOT arg_NO_PRECOMPILED)
    target_precompile_headers(${target} REUSE_FROM ${precompiled})
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:fmt::fmt>)
  endif()
endfunction()

# Usage: nearmiss_precompile(TARGET [COLD])
function(nearmiss_precompile target)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cc CONTENT "")
  add_library(${target} OBJECT ${PROJECT_BINARY_DIR}/precompiled.cc)
  nearmiss_configure(${target} NO_PRECOMPILED ${ARGN})
  target_link_libraries(${target} PRIVATE Eigen3::Eigen fmt::fmt)
  target_precompile_headers(${target} PRIVATE
    <Eigen/Geometry> <algorithm> <chrono> <deque> <filesystem> <fmt/format.h> <fstream> <functional>
    <map> <memory> <mutex> <numeric> <optional> <set> <span> <string> <variant> <vector>)
endfunction()

# Usage: nearmiss_unite(VARIABLE NAME FILE...)
# Gives the files to compile: one that includes the others, so that their headers are parsed and
# their templates compiled once. CMake's own UNITY_BUILD writes absolute paths, with which ccache
# would not serve a clone.
function(nearmiss_unite variable name)
  set(sources "")
  set(text "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    # Highway includes such a file again for each instruction set.
    file(STRINGS ${file} is_vectorised REGEX "^#define HWY_TARGET_INCLUDE")
    if(is_vectorised OR NOT NEARMISS_UNITY)
      list(APPEND sources ${file})
    else()
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(APPEND text "#include \"${file}\"  // NOLINT(bugprone-suspicious-include)\n")
    endif()
  endforeach()
  if(text)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/unity/${name}.cc CONTENT "${text}")
    list(APPEND sources ${PROJECT_BINARY_DIR}/unity/${name}.cc)
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Usage: nearmiss_folder(NAME FOLDER [OBJECT] [COLD] [NO_PRECOMPILED] USES NAME... LINKS LIBRARY...)
# Makes the library nearmiss::NAME of all the source files in FOLDER. USES names the folders that
# it includes, and LINKS the libraries that its source files need.
function(nearmiss_folder name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "OBJECT" "" "USES;LINKS")
  set(target nearmiss_${name})
  list(TRANSFORM arg_USES PREPEND nearmiss_)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(NOT sources)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${arg_USES})
  else()
    nearmiss_unite(sources ${name} ${sources})
    if(arg_OBJECT)
      add_library(${target} OBJECT ${sources})
    else()
      add_library(${target} STATIC ${sources})
    endif()
    target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
    nearmiss_configure(${target} ${arg_UNPARSED_ARGUMENTS})
  endif()
  add_library(nearmiss::${name} ALIAS ${target})
endfunction()

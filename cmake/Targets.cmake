option(NEARMISS_UNITY "Compile many files as one unit, which is quicker from cold" ON)

# Usage: nearmiss_configure(TARGET [COLD] [NO_PRECOMPILED])
# COLD is for code that takes little of a run's time. It compiles much sooner at -Og.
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
  # GCC's garbage collector takes over a tenth of its time. Without it a unit takes up to 4 GiB, and
  # the code is the same.
  cmake_host_system_information(RESULT mebibytes QUERY TOTAL_PHYSICAL_MEMORY)
  if(mebibytes GREATER 6000)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=2500000>)
  endif()
  if(NEARMISS_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # It takes an included source file for a header.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  # GCC takes the level of optimisation from the precompiled header, so each level has its own.
  set(precompiled nearmiss_precompiled)
  if(arg_COLD)
    set(precompiled nearmiss_precompiled_cold)
    # At that level GCC 12 takes strings in a brace-initialised struct for uninitialised.
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og> -Wno-maybe-uninitialized)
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

# Usage: nearmiss_sources(TARGET FILE...)
# The target compiles the files as one unit, so that their headers are parsed and their templates
# compiled once. CMake's own UNITY_BUILD writes absolute paths, with which ccache would not serve a
# clone.
function(nearmiss_sources target)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    set_property(TARGET ${target} APPEND PROPERTY NEARMISS_SOURCES ${file})
  endforeach()
  set_property(GLOBAL APPEND PROPERTY NEARMISS_TARGETS ${target})
endfunction()

# Runs last, when every folder has added its files.
function(nearmiss_write_units)
  get_property(targets GLOBAL PROPERTY NEARMISS_TARGETS)
  list(REMOVE_DUPLICATES targets)
  foreach(target IN LISTS targets)
    get_target_property(files ${target} NEARMISS_SOURCES)
    if(NOT NEARMISS_UNITY)
      target_sources(${target} PRIVATE ${files})
      continue()
    endif()
    string(REGEX REPLACE "^nearmiss[_-]" "" name ${target})
    set(text "")
    set(vectorised "")
    foreach(file IN LISTS files)
      file(STRINGS ${file} is_vectorised REGEX "^#define HWY_TARGET_INCLUDE")
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      set(line "#include \"${file}\"  // NOLINT(bugprone-suspicious-include)\n")
      if(is_vectorised)
        string(APPEND vectorised "${line}")
      else()
        string(APPEND text "${line}")
      endif()
    endforeach()
    if(vectorised)
      # Highway includes the named file again for each instruction set, and each of ours names itself.
      set(again "#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE <unity/${name}.cc>  // NOLINT(bugprone-macro-parentheses)\n")
      set(text "${again}#include <hwy/foreach_target.h>\n${vectorised}${again}#if HWY_ONCE\n${text}#endif\n")
      target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR})
    endif()
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/unity/${name}.cc CONTENT "${text}")
    target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/unity/${name}.cc)
  endforeach()
endfunction()
cmake_language(DEFER CALL nearmiss_write_units)

# Usage: nearmiss_library(NAME [COLD] [NO_PRECOMPILED])
function(nearmiss_library name)
  add_library(nearmiss_${name} STATIC)
  nearmiss_configure(nearmiss_${name} ${ARGN})
  if(NEARMISS_HARNESS AND NOT "COLD" IN_LIST ARGN)
    # The linker keeps the first copy of a template, so the optimised objects go before all others.
    target_link_options(nearmiss_${name} INTERFACE "$<BUILD_INTERFACE:$<TARGET_OBJECTS:nearmiss_${name}>>")
  endif()
endfunction()

# Usage: nearmiss_folder(NAME FOLDER [IN LIBRARY | COLD | NO_PRECOMPILED] USES NAME...
#                        LINKS LIBRARY... DEFINES MACRO...)
# Makes the target nearmiss::NAME of all the source files in FOLDER, which is a library of its own
# unless it is IN another. USES names the folders that it includes, and LINKS the libraries that
# its source files need.
function(nearmiss_folder name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "IN" "USES;LINKS;DEFINES")
  set(target nearmiss_${name})
  if(arg_IN)
    set(library nearmiss_${arg_IN})
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${library})
  else()
    set(library ${target})
    nearmiss_library(${name} ${arg_UNPARSED_ARGUMENTS})
  endif()
  add_library(nearmiss::${name} ALIAS ${target})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  nearmiss_sources(${library} ${sources})
  list(TRANSFORM arg_USES PREPEND nearmiss_)
  target_link_libraries(${library} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
  target_compile_definitions(${library} PRIVATE ${arg_DEFINES})
endfunction()

function(nearmiss_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/nearmiss>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Fusing a multiply and an add at the compiler's whim would let the oracle and its auditor place
  # one vertex differently.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off
                                           -fno-math-errno)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR
                                             ${NEARMISS_WARNINGS_AS_ERRORS})
  if(target MATCHES "^nearmiss_(cell|runtime)$")
    # A controller may be a shared library itself.
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  # CGAL's rounding mode rules out the shared precompiled header.
  elseif(TARGET nearmiss_precompiled AND NOT target MATCHES "precompiled|predicates|bench$")
    target_precompile_headers(${target} REUSE_FROM nearmiss_precompiled)
  endif()
endfunction()

# Parsing Eigen and the standard library is over a third of the time that most files take.
function(nearmiss_precompile)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cc CONTENT "")
  add_library(nearmiss_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cc)
  nearmiss_configure(nearmiss_precompiled)
  target_link_libraries(nearmiss_precompiled PRIVATE Eigen3::Eigen)
  target_precompile_headers(nearmiss_precompiled PRIVATE
    <Eigen/Geometry> <algorithm> <chrono> <filesystem> <functional> <map> <memory> <optional> <set>
    <span> <string> <variant> <vector>)
endfunction()

# Makes the library nearmiss::NAME.
function(nearmiss_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(nearmiss_${name} STATIC ${arg_SOURCES})
  add_library(nearmiss::${name} ALIAS nearmiss_${name})
  target_link_libraries(nearmiss_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  nearmiss_configure(nearmiss_${name})
endfunction()

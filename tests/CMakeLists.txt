find_package(GTest REQUIRED)
include(GoogleTest)
# Debian's own Python is the one that sees Debian's h5py.
find_program(NEARMISS_PYTHON python3 HINTS /usr/bin NO_CMAKE_PATH REQUIRED)

function(nearmiss_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  nearmiss_configure(${name})
  target_compile_definitions(${name} PRIVATE NEARMISS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

nearmiss_test(nearmiss_tests
  SOURCES
    harness/audit_test.cc
    model/campaign_file_test.cc
    model/mesh_file_test.cc
    model/urdf_test.cc
    oracles/exact/deflection_test.cc
    oracles/exact/oracle_property_test.cc
    oracles/exact/oracle_test.cc
    oracles/external/fcl_test.cc
    oracles/fit/fit_test.cc
    oracles/runtime/checker_test.cc
    oracles/runtime/proximity_test.cc
    reports/record/statistics_test.cc
    samplers/sampler_test.cc
    support/flexing_arm.cc
    support/geometry.cc
    support/scratch.cc
  LIBRARIES nearmiss::campaign nearmiss::external nearmiss::fit nearmiss::log nearmiss::runtime
            fmt::fmt hwy::hwy)

nearmiss_test(nearmiss_runtime_tests
  SOURCES oracles/runtime/standalone_test.cc
  LIBRARIES nearmiss::runtime)

# One test for each Python file. Those on the real robots are skipped without ../shared.
foreach(name bad_input regression run shared_robots station)
  add_test(NAME Program.${name}
           COMMAND ${NEARMISS_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/harness/${name}_test.py)
  set_tests_properties(Program.${name} PROPERTIES
    ENVIRONMENT "NEARMISS=$<TARGET_FILE:nearmiss>" SKIP_RETURN_CODE 77)
endforeach()

add_subdirectory(bench)
add_subdirectory(reports/render)

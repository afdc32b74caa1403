find_package(GTest REQUIRED)
include(GoogleTest)
# Debian's own Python is the one that sees Debian's h5py.
find_program(NEARMISS_PYTHON python3 HINTS /usr/bin NO_CMAKE_PATH REQUIRED)

function(nearmiss_test_program name)
  add_executable(${name})
  nearmiss_sources(${name} ${ARGN})
  nearmiss_configure(${name} COLD)
endfunction()

function(nearmiss_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  nearmiss_test_program(${name} ${arg_SOURCES})
  target_compile_definitions(${name} PRIVATE NEARMISS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

# Drives the program from a Python file. One that needs ../shared is skipped without it.
function(nearmiss_program_test name file)
  add_test(NAME Program.${name}
           COMMAND ${NEARMISS_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${ARGN})
  set_tests_properties(Program.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "NEARMISS=$<TARGET_FILE:nearmiss>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/harness")
endfunction()

nearmiss_folder(test_support support USES run)
target_link_libraries(nearmiss_test_support PUBLIC GTest::gmock)
target_compile_definitions(nearmiss_test_support PUBLIC NEARMISS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_subdirectory(api)
add_subdirectory(harness)
add_subdirectory(model)
add_subdirectory(motion)
add_subdirectory(oracles)
add_subdirectory(prove)
add_subdirectory(python)
add_subdirectory(samplers)
add_subdirectory(search)
add_subdirectory(second_opinion)
add_subdirectory(bench)
add_subdirectory(reports/render)

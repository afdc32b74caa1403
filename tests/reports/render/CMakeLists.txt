include(GoogleTest)

add_executable(render_tests html_test.cc junit_test.cc markdown_test.cc page_test.cc records.cc)
target_link_libraries(render_tests PRIVATE nearmiss::render GTest::gmock GTest::gtest_main
                                           tinyxml2::tinyxml2)
nearmiss_configure(render_tests)
gtest_discover_tests(render_tests)

# The system's Python is the one that has the system's selenium and h5py.
find_program(BROWSER_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(suite StationNaive DualPanda HostileNames NoFindings)
  add_test(NAME Browser.${suite}
           COMMAND ${BROWSER_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/browser_test.py
                   $<TARGET_FILE:nearmiss> ${suite})
  set_tests_properties(Browser.${suite} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

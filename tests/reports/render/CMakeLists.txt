nearmiss_test(nearmiss_render_tests
  SOURCES board_test.cc formats_test.cc html_test.cc junit_test.cc markdown_test.cc page_test.cc
          raster_test.cc records.cc
  LIBRARIES nearmiss::chapters tinyxml2::tinyxml2)

nearmiss_program_test(document document_test.py)

foreach(suite StationNaive DualPanda HostileNames NoFindings Journeys)
  add_test(NAME Browser.${suite}
           COMMAND ${NEARMISS_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/browser_test.py
                   $<TARGET_FILE:nearmiss> ${suite})
  set_tests_properties(Browser.${suite} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

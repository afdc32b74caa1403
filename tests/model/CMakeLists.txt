nearmiss_test(nearmiss_model_tests
  SOURCES campaign_file_test.cc fuzz_readers.cc joint_csv_test.cc loading_test.cc
          mesh_file_test.cc model_files_test.cc reader_property_test.cc urdf_test.cc
  LIBRARIES nearmiss::test_support)

if(TARGET nearmiss-step)
  find_library(OCCT_TKPrim TKPrim REQUIRED)
  find_library(OCCT_TKTopAlgo TKTopAlgo REQUIRED)
  nearmiss_test(nearmiss_step_tests
    SOURCES step_test.cc
    LIBRARIES nearmiss::test_support nearmiss_occt ${OCCT_TKPrim} ${OCCT_TKTopAlgo})
endif()

nearmiss_program_test(first_run first_run_test.py)
nearmiss_program_test(consumers consumers_test.py)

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

nearmiss_program_test(mjcf mjcf_test.py)
nearmiss_test_program(nearmiss_print_shapes print_shapes.cc)
target_link_libraries(nearmiss_print_shapes PRIVATE nearmiss::load)
foreach(suite OwnFiles SharedRobots)
  nearmiss_program_test(mjcf_in_mujoco_${suite} mjcf_in_mujoco_test.py
                        $<TARGET_FILE:nearmiss_print_shapes> ${suite})
endforeach()
nearmiss_program_test(consumers consumers_test.py)
nearmiss_program_test(dh dh_test.py)
nearmiss_program_test(pair_table pair_table_test.py)

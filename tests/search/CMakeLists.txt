nearmiss_folder(planted planted_faults USES fixes prove test_support)

nearmiss_test_program(nearmiss_planted_faults planted_faults_main.cc)
target_link_libraries(nearmiss_planted_faults PRIVATE nearmiss::planted CLI11::CLI11 fmt::fmt)

nearmiss_test(nearmiss_search_tests
  SOURCES directed_test.cc planted_faults_test.cc study_test.cc
  LIBRARIES nearmiss::test_support nearmiss::planted)

nearmiss_program_test(closed_chain closed_chain_test.py)
nearmiss_program_test(search search_test.py)

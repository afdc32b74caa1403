nearmiss_library(planted
  SOURCES planted_faults/faults.cc planted_faults/faulty_checkers.cc planted_faults/trials.cc
  PUBLIC nearmiss::campaign
  PRIVATE nearmiss::runtime)
target_compile_definitions(nearmiss_planted PRIVATE NEARMISS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(nearmiss_planted_faults planted_faults/main.cc)
nearmiss_configure(nearmiss_planted_faults)
target_link_libraries(nearmiss_planted_faults PRIVATE nearmiss::planted CLI11::CLI11 fmt::fmt)

nearmiss_test(nearmiss_search_tests
  SOURCES directed_test.cc planted_faults_test.cc study_test.cc
  LIBRARIES nearmiss::test_support nearmiss::planted)

nearmiss_program_test(search search_test.py)

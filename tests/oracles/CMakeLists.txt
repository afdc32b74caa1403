nearmiss_test(nearmiss_oracle_tests
  SOURCES
    exact/deflection_test.cc
    exact/oracle_property_test.cc
    exact/oracle_test.cc
    runtime/checker_test.cc
    runtime/proximity_test.cc
    runtime/sphere_screen_test.cc
  LIBRARIES nearmiss::test_support hwy::hwy)

nearmiss_test(nearmiss_runtime_tests
  SOURCES runtime/standalone_test.cc
  LIBRARIES nearmiss::runtime)

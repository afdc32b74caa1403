nearmiss_test(nearmiss_model_tests
  SOURCES campaign_file_test.cc joint_csv_test.cc mesh_file_test.cc urdf_test.cc
  LIBRARIES nearmiss::test_support nearmiss::exact)

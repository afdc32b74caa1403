# It links the shared library alone, as a user's program does.
nearmiss_test(nearmiss_api_tests SOURCES library_test.cc LIBRARIES nearmiss::harness)

if(NOT TARGET nearmiss_python)
  return()
endif()

foreach(name cell checker engine oracle results study trajectory)
  add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
                                       ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(Python.${name} PROPERTIES ENVIRONMENT
    "NEARMISS=$<TARGET_FILE:nearmiss>;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endforeach()

# The C++ side of scripts/benchmark-python, which builds it.
add_executable(nearmiss_batch_bench EXCLUDE_FROM_ALL batch_bench.cc)
nearmiss_configure(nearmiss_batch_bench COLD)
target_link_libraries(nearmiss_batch_bench PRIVATE nearmiss::harness)

nearmiss_test(nearmiss_motion_tests
  SOURCES continuous_oracle_test.cc monitor_property_test.cc pose_error_test.cc spline_test.cc
  LIBRARIES nearmiss::test_support)

nearmiss_test(nearmiss_monitor_tests SOURCES monitor_test.cc LIBRARIES nearmiss::runtime)
target_link_options(nearmiss_monitor_tests PRIVATE LINKER:--wrap=malloc)

# The thread sanitizer cannot join another, and needs a fixed address layout on newer kernels.
add_executable(nearmiss_double_buffer_test double_buffer_test.cc)
target_include_directories(nearmiss_double_buffer_test PRIVATE ${PROJECT_SOURCE_DIR})
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_compile_options(nearmiss_double_buffer_test PRIVATE -fsanitize=thread -g)
  target_link_options(nearmiss_double_buffer_test PRIVATE -fsanitize=thread)
endif()
execute_process(COMMAND setarch -R true RESULT_VARIABLE layout_is_random OUTPUT_QUIET ERROR_QUIET)
if(NOT layout_is_random)
  set(fixed_layout setarch -R)
endif()
add_test(NAME DoubleBuffer.HasNoRace
         COMMAND ${fixed_layout} $<TARGET_FILE:nearmiss_double_buffer_test>)

nearmiss_test_program(nearmiss_motion_bench motion_bench.cc)
target_link_libraries(nearmiss_motion_bench PRIVATE nearmiss::run)
add_test(NAME Benchmark.TimesCyclesAndReplans
         COMMAND nearmiss_motion_bench ${PROJECT_SOURCE_DIR}/configs/station-motion.toml 2)
set_tests_properties(Benchmark.TimesCyclesAndReplans PROPERTIES
  PASS_REGULAR_EXPRESSION "random poses +2 ")

foreach(name checker_motion honest_motion motion_phases motion_replay scenario station_motion
             trajectory unused_input)
  nearmiss_program_test(${name} ${name}_test.py)
endforeach()
nearmiss_program_test(handover handover_test.py)

nearmiss_test(nearmiss_harness_tests
  SOURCES audit_test.cc proof_audit_test.cc ../reports/record/statistics_test.cc ../reports/verdict/assessment_test.cc ../oracles/external/fcl_test.cc
          ../base/fork_server_test.cc ../base/parallel_test.cc ../base/stable_sort_test.cc
          ../reports/log/merged_work_test.cc
  LIBRARIES nearmiss::test_support)

foreach(name bad_input cluster fixes includes kill long_run output own_checker regression run shared_robots station stop
             tutorial verify)
  nearmiss_program_test(${name} ${name}_test.py)
endforeach()
nearmiss_program_test(pose_error pose_error_test.py)
nearmiss_program_test(study study_test.py)
nearmiss_program_test(nightly_phases nightly_phases_test.py)
nearmiss_program_test(moveit moveit_test.py)
nearmiss_program_test(exclusion exclusion_test.py)
if(MPI_C_FOUND)
  set_property(TEST Program.cluster Program.long_run APPEND PROPERTY ENVIRONMENT NEARMISS_MPI=1)
endif()
nearmiss_program_test(protocol protocol_test.py)
foreach(engine mujoco pybullet pinocchio)
  nearmiss_program_test(${engine} engines_test.py ${engine})
endforeach()

nearmiss_test(nearmiss_prove_tests
  SOURCES
    ../oracles/fit/fit_links_test.cc
    ../oracles/fit/fit_test.cc
    ../oracles/fit/protrusion_test.cc
    ../oracles/fit/separation_test.cc
    planted_test.cc
  LIBRARIES nearmiss::test_support nearmiss::planted)

foreach(name fit fit_for_tools proof_page prove repair shared_proof)
  nearmiss_program_test(${name} ${name}_test.py)
endforeach()

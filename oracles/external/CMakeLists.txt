nearmiss_library(external
  SOURCES
    answer_reader.cc
    child_process.cc
    fcl_checker.cc
    fcl_geometry.cc
    fork_server.cc
    hosted_checker.cc
    isolated_checker.cc
    orphan_guard.cc
    padding.cc
    plugin_checker.cc
    process_checker.cc
    recorded_checker.cc
  PUBLIC nearmiss::cell
  PRIVATE nearmiss::io nearmiss::runtime fcl fmt::fmt ${CMAKE_DL_LIBS})

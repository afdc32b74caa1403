nearmiss_library(samplers
  SOURCES
    alarm_edge.cc
    approach.cc
    boundary.cc
    corners.cc
    hunt.cc
    pair_rota.cc
    random_stream.cc
    rare.cc
    sampler.cc
    singular.cc
    sobol.cc
    steering.cc
    subset_simulation.cc
    survey.cc
    sweep.cc
    task.cc
  PUBLIC nearmiss::cell
  PRIVATE nearmiss::io Boost::headers)
target_include_directories(nearmiss_samplers SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_sources(nearmiss_mesh PRIVATE ${PROJECT_SOURCE_DIR}/model/cell/out_of_reach.cc)

nearmiss_library(runtime
  SOURCES
    block.cc
    bounds.cc
    convex.cc
    deferred.cc
    epa.cc
    gjk.cc
    gjk_lanes.cc
    hull_support.cc
    mechanism.cc
    model.cc
    proximity.cc
    runtime_checker.cc
    scan.cc
    side_depth.cc
  PUBLIC nearmiss::cell
  PRIVATE hwy::hwy)

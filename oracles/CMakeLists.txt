nearmiss_library(predicates
  SOURCES exact/convex_hull.cc exact/plain_body.cc exact/predicates.cc
  PUBLIC nearmiss::mesh
  PRIVATE CGAL::CGAL)

nearmiss_library(exact
  SOURCES
    exact/auditor.cc
    exact/box_tree.cc
    exact/containment.cc
    exact/deflection.cc
    exact/element_distance.cc
    exact/kinematics.cc
    exact/oracle.cc
    exact/pair_search.cc
    exact/reach.cc
    exact/scene.cc
    exact/solid.cc
    exact/traversal.cc
  PUBLIC nearmiss::predicates
  PRIVATE fmt::fmt hwy::hwy TBB::tbb)

nearmiss_library(runtime
  SOURCES
    runtime/block.cc
    runtime/bounds.cc
    runtime/convex.cc
    runtime/deferred.cc
    runtime/epa.cc
    runtime/gjk.cc
    runtime/hull_support.cc
    runtime/mechanism.cc
    runtime/model.cc
    runtime/proximity.cc
    runtime/runtime_checker.cc
    runtime/scan.cc
  PUBLIC nearmiss::cell
  PRIVATE hwy::hwy)

nearmiss_library(external
  SOURCES external/fcl_checker.cc external/fcl_geometry.cc external/padding.cc
  PUBLIC nearmiss::cell
  PRIVATE nearmiss::runtime fcl)

nearmiss_library(fit
  SOURCES fit/decompose.cc fit/enclose.cc fit/fit.cc
  PUBLIC nearmiss::cell
  PRIVATE nearmiss::exact nearmiss::runtime TBB::tbb)

nearmiss_library(predicates
  SOURCES convex_hull.cc plain_body.cc plain_shapes.cc predicates.cc
  PUBLIC nearmiss::mesh
  PRIVATE CGAL::CGAL)

nearmiss_library(exact
  SOURCES
    auditor.cc
    box_tree.cc
    containment.cc
    deflection.cc
    element_distance.cc
    kinematics.cc
    oracle.cc
    pair_search.cc
    reach.cc
    scene.cc
    solid.cc
    traversal.cc
  PUBLIC nearmiss::predicates
  PRIVATE fmt::fmt hwy::hwy TBB::tbb)

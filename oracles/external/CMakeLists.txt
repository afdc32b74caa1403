nearmiss_library(external
  SOURCES fcl_checker.cc fcl_geometry.cc padding.cc
  PUBLIC nearmiss::cell
  PRIVATE nearmiss::runtime fcl)

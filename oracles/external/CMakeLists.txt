nearmiss_library(external
  SOURCES child_process.cc fcl_checker.cc fcl_geometry.cc padding.cc
  PUBLIC nearmiss::cell
  PRIVATE nearmiss::runtime fcl fmt::fmt ${CMAKE_DL_LIBS})

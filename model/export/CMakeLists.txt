nearmiss_library(export
  SOURCES robot_export.cc sphere_writers.cc xml_writers.cc
  PUBLIC nearmiss::cell
  PRIVATE nearmiss::io fmt::fmt tinyxml2::tinyxml2 yaml-cpp)

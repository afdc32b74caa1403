nearmiss_library(fit
  SOURCES decompose.cc enclose.cc fit.cc
  PUBLIC nearmiss::cell
  PRIVATE nearmiss::exact nearmiss::runtime TBB::tbb)

nearmiss_library(fit
  SOURCES
    decompose.cc
    enclose.cc
    encounters.cc
    fit.cc
    fit_links.cc
    grow.cc
    hybrid.cc
    pair_bounds.cc
    patch_bounds.cc
    protrusion.cc
    repair.cc
    round_cover.cc
    round_fit.cc
    separation.cc
    shape_distance.cc
    surroundings.cc
  PUBLIC nearmiss::exact
  PRIVATE nearmiss::runtime TBB::tbb)

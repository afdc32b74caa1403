nearmiss_library(samplers
  SOURCES random_stream.cc sampler.cc sweep.cc
  PUBLIC nearmiss::cell
  PRIVATE nearmiss::io)
target_include_directories(nearmiss_samplers SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

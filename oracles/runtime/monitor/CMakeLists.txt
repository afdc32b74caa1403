target_sources(nearmiss_runtime PRIVATE
  guidance.cc layout.cc monitor.cc pair_watch.cc spatial_hash.cc tracker.cc)

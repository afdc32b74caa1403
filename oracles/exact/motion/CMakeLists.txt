target_sources(nearmiss_exact PRIVATE continuous_oracle.cc posed_pairs.cc travel_bounds.cc)

target_sources(nearmiss_record PRIVATE motion_record.cc)
target_sources(nearmiss_log PRIVATE motion_log.cc)
target_sources(nearmiss_render PRIVATE motion_render.cc)
target_sources(nearmiss_tally PRIVATE motion_tally.cc)

target_sources(nearmiss_record PRIVATE proof_record.cc)
target_sources(nearmiss_log PRIVATE proof_log.cc)
target_sources(nearmiss_render PRIVATE proof_render.cc)

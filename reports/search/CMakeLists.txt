target_sources(nearmiss_record PRIVATE search_criteria.cc search_json.cc search_record.cc)
target_sources(nearmiss_log PRIVATE search_log.cc)
target_sources(nearmiss_render PRIVATE search_render.cc study_render.cc)
target_sources(nearmiss_tally PRIVATE search_tally.cc)

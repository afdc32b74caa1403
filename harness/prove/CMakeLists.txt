target_sources(nearmiss_campaign PRIVATE prove.cc)

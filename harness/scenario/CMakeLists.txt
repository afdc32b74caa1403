target_sources(nearmiss_campaign PRIVATE scenarios.cc)

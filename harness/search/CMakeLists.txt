target_sources(nearmiss_campaign PRIVATE rig_probe.cc witness_study.cc)

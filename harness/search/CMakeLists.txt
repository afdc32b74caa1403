target_sources(nearmiss_campaign PRIVATE
  actual_deflection.cc deflected_cell.cc pair_hunt.cc rig_probe.cc witness_study.cc)

target_sources(nearmiss_campaign PRIVATE enclosure.cc fit_files.cc fit_job.cc proof_files.cc prove.cc)
target_link_libraries(nearmiss_campaign PRIVATE nearmiss::export)

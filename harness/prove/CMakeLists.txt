add_subdirectory(${PROJECT_SOURCE_DIR}/model/export ${PROJECT_BINARY_DIR}/model/export)

target_sources(nearmiss_campaign PRIVATE enclosure.cc fit_files.cc fit_job.cc proof_files.cc prove.cc)
target_link_libraries(nearmiss_campaign PRIVATE nearmiss::export)

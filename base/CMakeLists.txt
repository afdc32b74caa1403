nearmiss_folder(base . LINKS OpenSSL::Crypto TBB::tbb)
target_link_libraries(nearmiss_base PUBLIC fmt::fmt)
target_compile_definitions(nearmiss_base PRIVATE NEARMISS_VERSION="${PROJECT_VERSION}")

nearmiss_folder(base . LINKS OpenSSL::Crypto TBB::tbb DEFINES NEARMISS_VERSION="${PROJECT_VERSION}")
target_link_libraries(nearmiss_base PUBLIC fmt::fmt)

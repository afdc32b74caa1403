nearmiss_folder(base . LINKS OpenSSL::Crypto)
target_link_libraries(nearmiss_base PUBLIC fmt::fmt)

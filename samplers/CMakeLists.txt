nearmiss_folder(samplers . USES io_table LINKS Boost::headers)
target_include_directories(nearmiss_samplers SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

nearmiss_folder(samplers . USES io_table LINKS Boost::headers Random123)

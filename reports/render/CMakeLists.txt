nearmiss_library(render
  SOURCES terminal_inspection.cc terminal_summary.cc text_table.cc
  PUBLIC nearmiss::record
  PRIVATE fmt::fmt)

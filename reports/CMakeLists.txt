nearmiss_library(record
  SOURCES
    record/confidence.cc
    record/plan.cc
    record/record_json.cc
    record/run_record.cc
    record/summary_json.cc
    record/validate.cc
    record/words.cc
  PUBLIC nearmiss::cell
  PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json)

nearmiss_library(tally
  SOURCES
    record/assessment.cc
    record/criteria.cc
    record/describe_cell.cc
    record/display.cc
    record/distributions.cc
    record/dominance.cc
    record/finding_tally.cc
    record/ledger.cc
    record/tally.cc
    record/tally_state.cc
  PUBLIC nearmiss::record nearmiss::cell
  PRIVATE nearmiss::mesh fmt::fmt meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)

nearmiss_library(log
  SOURCES log/hdf5_file.cc log/journal.cc log/log_reader.cc log/log_work.cc log/log_writer.cc log/sample_block.cc
  PUBLIC nearmiss::record nearmiss::cell
  PRIVATE nearmiss::io fmt::fmt HDF5::HDF5 nlohmann_json::nlohmann_json)

nearmiss_library(compare
  SOURCES
    compare/campaign_changes.cc
    compare/compare.cc
    compare/comparison_json.cc
    compare/shared_samples.cc
  PUBLIC nearmiss::log
  PRIVATE nearmiss::io fmt::fmt nlohmann_json::nlohmann_json)

add_subdirectory(render)
add_subdirectory(motion)
add_subdirectory(proof)
add_subdirectory(search)

target_sources(nearmiss_io PRIVATE ../model/io/checker_table.cc ../model/io/phase_tables.cc)

nearmiss_library(campaign
  SOURCES
    campaign/audit_slice.cc
    campaign/judge.cc
    campaign/machine.cc
    campaign/output_folder.cc
    campaign/progress.cc
    campaign/replay.cc
    campaign/rig.cc
    campaign/run.cc
    campaign/witness_file.cc
    campaign/witnesses.cc
  PUBLIC nearmiss::exact nearmiss::io nearmiss::samplers nearmiss::tally
  PRIVATE nearmiss::external nearmiss::fit nearmiss::log nearmiss::render nearmiss::runtime
          fmt::fmt hwy::hwy nlohmann_json::nlohmann_json TBB::tbb)
set_source_files_properties(campaign/machine.cc PROPERTIES COMPILE_DEFINITIONS
  "NEARMISS_VERSION=\"${PROJECT_VERSION}\";NEARMISS_FCL_VERSION=\"${fcl_VERSION}\"")

add_subdirectory(prove)
add_subdirectory(scenario)
add_subdirectory(search)

add_executable(nearmiss cli/commands.cc cli/init_command.cc cli/main.cc cli/proof_commands.cc)
nearmiss_configure(nearmiss)
target_link_libraries(nearmiss PRIVATE nearmiss::campaign nearmiss::compare nearmiss::log nearmiss::render
                                       nearmiss::fit CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json TBB::tbb)

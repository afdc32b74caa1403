nearmiss_library(campaign
  SOURCES
    campaign/audit_slice.cc
    campaign/export.cc
    campaign/job.cc
    campaign/judge.cc
    campaign/machine.cc
    campaign/measurements.cc
    campaign/output_folder.cc
    campaign/pipeline.cc
    campaign/progress.cc
    campaign/replay.cc
    campaign/rig.cc
    campaign/run.cc
    campaign/schedule.cc
    campaign/session.cc
    campaign/store.cc
    campaign/team.cc
    campaign/witness_file.cc
    campaign/witnesses.cc
  PUBLIC nearmiss::exact nearmiss::io nearmiss::samplers nearmiss::tally
  PRIVATE nearmiss::compare nearmiss::external nearmiss::fit nearmiss::log nearmiss::render nearmiss::runtime
          fmt::fmt hwy::hwy nlohmann_json::nlohmann_json TBB::tbb)
set_source_files_properties(campaign/machine.cc PROPERTIES COMPILE_DEFINITIONS
  "NEARMISS_VERSION=\"${PROJECT_VERSION}\";NEARMISS_FCL_VERSION=\"${fcl_VERSION}\"")

if(MPI_C_FOUND)
  target_link_libraries(nearmiss_campaign PRIVATE MPI::MPI_C)
  set_source_files_properties(campaign/team.cc PROPERTIES COMPILE_DEFINITIONS
    "NEARMISS_WITH_MPI;OMPI_SKIP_MPICXX;MPICH_SKIP_MPICXX")
endif()

add_subdirectory(prove)
add_subdirectory(scenario)
add_subdirectory(search)

add_executable(nearmiss 
  cli/init_command.cc cli/log_commands.cc cli/main.cc cli/proof_commands.cc cli/reference.cc
  cli/run_commands.cc)
nearmiss_configure(nearmiss)
target_link_libraries(nearmiss PRIVATE nearmiss::campaign nearmiss::compare nearmiss::log nearmiss::render
                                       nearmiss::fit CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json TBB::tbb)

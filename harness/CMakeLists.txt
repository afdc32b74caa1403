nearmiss_folder(judge judge USES exact_motion external fit io_robot samplers tally
                LINKS hwy::hwy meshoptimizer::meshoptimizer TBB::tbb)
nearmiss_folder(search search USES judge LINKS TBB::tbb)
nearmiss_folder(prove prove COLD USES chapters export io_campaign search LINKS TBB::tbb)
nearmiss_folder(scenario scenario USES judge render LINKS ${OMPL_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(nearmiss_scenario SYSTEM PRIVATE ${OMPL_INCLUDE_DIR})
nearmiss_folder(run run COLD USES prove scenario LINKS TBB::tbb)
if(MPI_C_FOUND)
  target_link_libraries(nearmiss_run PRIVATE MPI::MPI_C)
  target_compile_definitions(nearmiss_run PRIVATE NEARMISS_WITH_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
target_compile_definitions(nearmiss_judge PRIVATE NEARMISS_VERSION="${PROJECT_VERSION}"
                                                  NEARMISS_FCL_VERSION="${fcl_VERSION}")

file(GLOB sources CONFIGURE_DEPENDS cli/*.cc)
nearmiss_unite(sources cli ${sources})
add_executable(nearmiss ${sources})
nearmiss_configure(nearmiss COLD)
target_link_libraries(nearmiss PRIVATE nearmiss::run CLI11::CLI11 TBB::tbb)

nearmiss_folder(output output COLD USES base)
nearmiss_folder(load load COLD USES exact external io_campaign samplers verdict)
nearmiss_folder(judge judge USES exact_motion fit load tally
                LINKS hwy::hwy meshoptimizer::meshoptimizer TBB::tbb)
nearmiss_folder(search search COLD USES judge LINKS TBB::tbb)
nearmiss_folder(prove prove COLD USES chapters export output search LINKS TBB::tbb)
nearmiss_folder(scenario scenario COLD USES prove render LINKS TBB::tbb ${OMPL_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(nearmiss_scenario SYSTEM PRIVATE ${OMPL_INCLUDE_DIR})
nearmiss_folder(run run COLD USES prove scenario LINKS TBB::tbb)
if(MPI_C_FOUND)
  target_link_libraries(nearmiss_run PRIVATE MPI::MPI_C)
  target_compile_definitions(nearmiss_run PRIVATE NEARMISS_WITH_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
nearmiss_folder(study study COLD USES run)
nearmiss_folder(verify verify COLD USES judge log LINKS TBB::tbb)
nearmiss_folder(api api OBJECT COLD USES study verify LINKS TBB::tbb)

# The public library. It is shared, so that its users need no development files of CGAL, HDF5 and
# the like, and it exports only what harness/api declares.
add_library(nearmiss_harness SHARED)
add_library(nearmiss::harness ALIAS nearmiss_harness)
target_link_libraries(nearmiss_harness PUBLIC nearmiss_cell PRIVATE nearmiss_api)
target_link_options(nearmiss_harness PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exported.map)
set_target_properties(nearmiss_harness PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The program has its own copy of the library, so that it can be moved as one file.
file(GLOB sources CONFIGURE_DEPENDS cli/*.cc)
nearmiss_unite(sources cli ${sources})
add_executable(nearmiss ${sources})
nearmiss_configure(nearmiss COLD)
target_link_libraries(nearmiss PRIVATE nearmiss_api CLI11::CLI11)
add_dependencies(nearmiss nearmiss-moveit nearmiss-pdf)
if(TARGET nearmiss-step)
  add_dependencies(nearmiss nearmiss-step)
endif()

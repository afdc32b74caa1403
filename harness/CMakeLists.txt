nearmiss_folder(output output IN commands USES base)
nearmiss_folder(load load IN commands USES exact external io_campaign samplers verdict)
nearmiss_folder(judge judge IN commands USES exact_motion fit load tally
                LINKS hwy::hwy meshoptimizer::meshoptimizer TBB::tbb)
nearmiss_folder(search search IN commands USES judge)
nearmiss_folder(prove prove IN commands USES chapters export output search)
nearmiss_folder(scenario scenario IN commands USES prove render LINKS TBB::tbb OMPL ${CMAKE_DL_LIBS})
nearmiss_folder(run run IN commands USES prove scenario LINKS TBB::tbb)
if(MPI_C_FOUND)
  target_link_libraries(nearmiss_commands PRIVATE MPI::MPI_C)
  target_compile_definitions(nearmiss_commands PRIVATE NEARMISS_WITH_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
nearmiss_folder(study study IN commands USES run)
nearmiss_folder(verify verify IN commands USES judge log)
nearmiss_folder(api api IN commands USES study verify LINKS TBB::tbb)

# The public library. It is shared, so that its users need no development files of CGAL, HDF5 and
# the like, and it exports only what harness/api declares.
add_library(nearmiss_harness SHARED $<TARGET_OBJECTS:nearmiss_commands>)
add_library(nearmiss::harness ALIAS nearmiss_harness)
target_link_libraries(nearmiss_harness PUBLIC nearmiss_cell PRIVATE nearmiss_api)
target_link_options(nearmiss_harness PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exported.map)
set_target_properties(nearmiss_harness PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The program has its own copy of the library, so that it can be moved as one file.
file(GLOB sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(nearmiss)
nearmiss_sources(nearmiss ${sources})
nearmiss_configure(nearmiss COLD)
target_link_libraries(nearmiss PRIVATE nearmiss_api CLI11::CLI11)
add_dependencies(nearmiss nearmiss-moveit nearmiss-pdf)
if(TARGET nearmiss-step)
  add_dependencies(nearmiss nearmiss-step)
endif()

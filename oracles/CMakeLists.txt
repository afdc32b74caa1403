add_library(nearmiss_plugin INTERFACE)
add_library(nearmiss::plugin ALIAS nearmiss_plugin)
target_include_directories(nearmiss_plugin INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# Users link one library for the checker and the monitor.
nearmiss_folder(monitor runtime/monitor OBJECT USES cell LINKS hwy::hwy)
nearmiss_folder(runtime runtime USES cell LINKS hwy::hwy)
target_sources(nearmiss_runtime PRIVATE $<TARGET_OBJECTS:nearmiss_monitor>)
if(NOT NEARMISS_HARNESS)
  return()
endif()

# CGAL's rounding mode rules out the precompiled header.
nearmiss_folder(cgal exact/cgal NO_PRECOMPILED USES geometry LINKS CGAL::CGAL)
nearmiss_folder(exact exact USES cgal LINKS fmt::fmt hwy::hwy TBB::tbb)
nearmiss_folder(exact_motion exact/motion USES exact)
nearmiss_folder(fit fit USES exact runtime settings LINKS TBB::tbb)
nearmiss_folder(external external USES io_table runtime LINKS fcl ${CMAKE_DL_LIBS})
target_compile_definitions(nearmiss_external PRIVATE NEARMISS_FCL_VERSION="${fcl_VERSION}")
target_link_libraries(nearmiss_external PUBLIC nearmiss_exact PRIVATE nlohmann_json::nlohmann_json)

# The engines' adapters travel inside the program, so that the user's Python needs only the engine.
include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
set(adapters ${PROJECT_SOURCE_DIR}/python/engines)
nearmiss_embed(nearmiss_external EngineCellModule ${adapters}/nearmiss_cell.py)
nearmiss_embed(nearmiss_external EngineServerModule ${adapters}/nearmiss_server.py)
nearmiss_embed(nearmiss_external MujocoModule ${adapters}/mujoco_adapter.py)
nearmiss_embed(nearmiss_external PybulletModule ${adapters}/pybullet_adapter.py)
nearmiss_embed(nearmiss_external PinocchioModule ${adapters}/pinocchio_adapter.py)

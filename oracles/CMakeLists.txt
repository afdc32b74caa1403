add_library(nearmiss_plugin INTERFACE)
add_library(nearmiss::plugin ALIAS nearmiss_plugin)
target_include_directories(nearmiss_plugin INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# Users link one library for the checker and the monitor.
nearmiss_folder(runtime runtime USES cell LINKS hwy::hwy)
nearmiss_folder(monitor runtime/monitor IN runtime)
if(NOT NEARMISS_HARNESS)
  return()
endif()

# CGAL's rounding mode rules out the precompiled header.
nearmiss_folder(cgal exact/cgal NO_PRECOMPILED USES geometry LINKS CGAL::CGAL)
nearmiss_folder(exact exact USES cgal LINKS hwy::hwy)
nearmiss_folder(exact_motion exact/motion IN exact)
nearmiss_folder(fit fit USES exact runtime settings)
nearmiss_folder(external external IN commands USES exact io_table runtime
  LINKS fcl nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS} DEFINES NEARMISS_FCL_VERSION="${fcl_VERSION}")

# The engines' adapters travel inside the program, so that the user's Python needs only the engine.
include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
set(adapters ${PROJECT_SOURCE_DIR}/python/engines)
nearmiss_embed(nearmiss_commands EngineCellModule ${adapters}/nearmiss_cell.py)
nearmiss_embed(nearmiss_commands EngineServerModule ${adapters}/nearmiss_server.py)
nearmiss_embed(nearmiss_commands MujocoModule ${adapters}/mujoco_adapter.py)
nearmiss_embed(nearmiss_commands PybulletModule ${adapters}/pybullet_adapter.py)
nearmiss_embed(nearmiss_commands PinocchioModule ${adapters}/pinocchio_adapter.py)

# Debian's OMPL package defines no target, and its CMake file asks for packages that we do not use.
find_path(OMPL_INCLUDE_DIR ompl/config.h PATH_SUFFIXES ompl-1.5 ompl-1.6 REQUIRED)
find_library(OMPL_LIBRARY ompl REQUIRED)

target_sources(nearmiss_campaign PRIVATE
  controller.cc monitor_plugin.cc motion_judge.cc motion_plan.cc motion_witness.cc odometer.cc
  replanner.cc route.cc rrt_connect.cc scenarios.cc simulation.cc stage.cc tested_monitor.cc)
set_source_files_properties(rrt_connect.cc TARGET_DIRECTORY nearmiss_campaign
  PROPERTIES COMPILE_OPTIONS "-isystem;${OMPL_INCLUDE_DIR}")
target_link_libraries(nearmiss_campaign PRIVATE ${OMPL_LIBRARY} ${CMAKE_DL_LIBS})

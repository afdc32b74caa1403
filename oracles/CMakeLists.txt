add_library(nearmiss_plugin INTERFACE)
add_library(nearmiss::plugin ALIAS nearmiss_plugin)
target_include_directories(nearmiss_plugin INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_subdirectory(runtime)
add_subdirectory(runtime/monitor)
if(NEARMISS_HARNESS)
  add_subdirectory(exact)
  add_subdirectory(exact/motion)
  add_subdirectory(external)
  add_subdirectory(fit)
endif()

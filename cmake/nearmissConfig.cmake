# Gives nearmiss::runtime, the fast checker and its monitor, and nearmiss::plugin, the C headers.
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 3.4 NO_MODULE)
find_dependency(hwy)
include(${CMAKE_CURRENT_LIST_DIR}/nearmissTargets.cmake)

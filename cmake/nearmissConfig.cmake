# Gives nearmiss::runtime, the fast checker and its monitor; nearmiss::plugin, the C headers; and, if
# the program was built, nearmiss::harness, which has the oracle and all that the program does.
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 3.4 NO_MODULE)
find_dependency(hwy)
include(${CMAKE_CURRENT_LIST_DIR}/nearmissTargets.cmake)

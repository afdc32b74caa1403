# For `cmake -C`: makes the optional components required, as CI and the package want them.
set(CMAKE_REQUIRE_FIND_PACKAGE_MPI ON CACHE BOOL "")
set(CMAKE_REQUIRE_FIND_PACKAGE_pybind11 ON CACHE BOOL "")
set(NEARMISS_STEP ON CACHE STRING "")

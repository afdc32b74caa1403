# scripts/packages.txt lists the Debian packages that provide these.
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(hwy REQUIRED)
if(NOT NEARMISS_HARNESS)
  return()
endif()

set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE TRUE)
set(CGAL_DATA_DIR unused)  # Silences a warning about CGAL's example data.

find_package(assimp REQUIRED)
find_package(Boost REQUIRED)
find_package(CGAL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fcl REQUIRED)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ICU REQUIRED COMPONENTS uc i18n data)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(TBB REQUIRED)
find_package(tinyxml2 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
add_library(Random123 INTERFACE IMPORTED)
target_include_directories(Random123 INTERFACE ${RANDOM123_INCLUDE_DIR})
find_library(XXHASH_LIBRARY xxhash REQUIRED)
# Debian's OMPL package defines no target, and its CMake file asks for packages that we do not use.
find_path(OMPL_INCLUDE_DIR ompl/config.h PATH_SUFFIXES ompl-1.5 ompl-1.6 REQUIRED)
find_library(OMPL_LIBRARY ompl REQUIRED)
add_library(OMPL INTERFACE IMPORTED)
target_include_directories(OMPL INTERFACE ${OMPL_INCLUDE_DIR})
target_link_libraries(OMPL INTERFACE ${OMPL_LIBRARY})
# The CMake files of these ask for packages that we do not use, or link all their libraries.
find_path(GEOMETRIC_SHAPES_INCLUDE_DIR geometric_shapes/mesh_operations.h REQUIRED)
find_library(GEOMETRIC_SHAPES_LIBRARY geometric_shapes REQUIRED)
find_library(URDFDOM_LIBRARY urdfdom_model REQUIRED)
find_library(CONSOLE_BRIDGE_LIBRARY console_bridge REQUIRED)
# For nearmiss-pdf alone.
find_package(PkgConfig REQUIRED)
pkg_check_modules(TYPESETTING REQUIRED IMPORTED_TARGET cairo-pdf>=1.16 pangocairo>=1.44 librsvg-2.0>=2.52)

# Optional. CMAKE_REQUIRE_FIND_PACKAGE_MPI and CMAKE_DISABLE_FIND_PACKAGE_MPI settle it.
find_package(MPI COMPONENTS C)

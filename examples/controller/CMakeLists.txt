# A controller that uses the runtime library, and needs only Eigen and Highway besides.
cmake_minimum_required(VERSION 3.25)
project(controller CXX)

if(NEARMISS_URL)
  include(FetchContent)
  FetchContent_Declare(nearmiss GIT_REPOSITORY ${NEARMISS_URL} GIT_TAG ${NEARMISS_TAG})
  FetchContent_MakeAvailable(nearmiss)
else()
  find_package(nearmiss REQUIRED)
endif()

add_executable(controller controller.cc)
target_link_libraries(controller PRIVATE nearmiss::runtime)

# A project's own GoogleTest, which asserts that its collision checker has no miss.
cmake_minimum_required(VERSION 3.25)
project(checker_test CXX)

find_package(GTest REQUIRED)
find_package(nearmiss REQUIRED)

add_executable(checker_test checker_test.cc)
target_link_libraries(checker_test PRIVATE nearmiss::harness GTest::gtest_main)
target_compile_definitions(checker_test PRIVATE CAMPAIGN="${PROJECT_SOURCE_DIR}/cell.toml")

enable_testing()
add_test(NAME checker_test COMMAND checker_test)

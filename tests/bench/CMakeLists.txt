find_package(benchmark REQUIRED)

add_executable(nearmiss_bench
  agreement.cc benchmarks.cc cgal_peer.cc contest.cc fcl_peer.cc main.cc peer_cell.cc variants.cc)
nearmiss_configure(nearmiss_bench)
target_link_libraries(nearmiss_bench PRIVATE
  nearmiss::campaign nearmiss::external nearmiss::fit nearmiss::runtime
  benchmark::benchmark CGAL::CGAL CLI11::CLI11 fmt::fmt hwy::hwy TBB::tbb)

# Nothing here is timed: it checks that the benchmark runs, and that the answers agree.
add_test(NAME Benchmark.AgreesAndPrintsRatios
         COMMAND nearmiss_bench ${PROJECT_SOURCE_DIR}/configs/station.toml --configurations 32
                 --benchmark_filter=oracle|fcl|runtime --benchmark_min_time=0.001)
set_tests_properties(Benchmark.AgreesAndPrintsRatios PROPERTIES
  PASS_REGULAR_EXPRESSION "capped mesh distance / oracle +[0-9]")

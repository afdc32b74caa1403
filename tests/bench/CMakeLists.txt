find_package(benchmark REQUIRED)

# The peers are compiled as their users would, with full optimisation.
add_executable(nearmiss_bench main.cc)
nearmiss_sources(nearmiss_bench
  agreement.cc benchmarks.cc cgal_peer.cc contest.cc fcl_peer.cc peer_cell.cc
  spline_benchmark.cc variants.cc whole_work.cc)
nearmiss_configure(nearmiss_bench NO_PRECOMPILED)
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)  # It only parses arguments.
target_link_libraries(nearmiss_bench PRIVATE
  nearmiss::test_support
  benchmark::benchmark CGAL::CGAL CLI11::CLI11 fmt::fmt hwy::hwy TBB::tbb)
add_dependencies(nearmiss_bench nearmiss)  # It times whole runs.

# Nothing here is timed: it checks that the benchmark runs, and that the answers agree.
add_test(NAME Benchmark.AgreesAndPrintsRatios
         COMMAND nearmiss_bench ${PROJECT_SOURCE_DIR}/configs/station.toml --configurations 32
                 --benchmark_filter=oracle|fcl|runtime --benchmark_min_time=0.001)
set_tests_properties(Benchmark.AgreesAndPrintsRatios PROPERTIES
  PASS_REGULAR_EXPRESSION "capped mesh distance / oracle +[0-9]")

add_test(NAME Benchmark.ComparesLoading COMMAND nearmiss_bench --load 2000)
set_tests_properties(Benchmark.ComparesLoading PROPERTIES PASS_REGULAR_EXPRESSION "first verdict +[0-9]")

add_executable(nearmiss_oracle_alone oracle_alone.cc)
nearmiss_configure(nearmiss_oracle_alone COLD)
target_link_libraries(nearmiss_oracle_alone PRIVATE nearmiss::harness)

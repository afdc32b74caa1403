find_package(benchmark REQUIRED)

add_executable(nearmiss_bench
  agreement.cc benchmarks.cc cgal_peer.cc contest.cc fcl_peer.cc main.cc peer_cell.cc variants.cc)
nearmiss_configure(nearmiss_bench)
target_link_libraries(nearmiss_bench PRIVATE
  nearmiss::campaign nearmiss::external nearmiss::fit nearmiss::runtime
  benchmark::benchmark CGAL::CGAL CLI11::CLI11 fmt::fmt hwy::hwy TBB::tbb)

// Benchmarks that are too long to repeat: a run of the program, and the loading of a huge mesh.

#include <fmt/core.h>
#include <sys/resource.h>

#include <numbers>

#include "base/child_process.h"
#include "oracles/exact/oracle.h"
#include "tests/bench/workload.h"
#include "tests/support/geometry.h"
#include "tests/support/scratch.h"

namespace nearmiss::bench {
namespace {

// The shorter of two whole runs has this many samples for each of the workload's configurations.
constexpr std::size_t kSamplesForEachConfiguration = 100;
constexpr int kMostSecondsOfARun = 3600;
constexpr std::size_t kMostBytesOfARun = 1U << 26U;

rusage UsageOf(decltype(RUSAGE_SELF) who) {
  rusage usage{};
  getrusage(who, &usage);
  return usage;
}

template <class Work>
double ProcessorSeconds(decltype(RUSAGE_SELF) who, const Work& work) {
  const auto so_far = [who] {
    const rusage usage = UsageOf(who);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
  };
  const double before = so_far();
  work();
  return so_far() - before;
}

double SecondsOfRun(const std::string& file, std::vector<std::string> overrides,
                    std::size_t samples) {
  const test::Scratch scratch;
  const std::filesystem::path out = scratch.path() / "run";
  std::vector<std::string> command = {
      OwnProgram("nearmiss"), "run", std::filesystem::absolute(file), "--threads=1", "--out", out};
  overrides.insert(overrides.end(),
                   {"checker.kind=runtime", "search.shrink=false",
                    fmt::format("sampler=[{{ kind = 'random', count = {} }}]", samples)});
  for (const std::string& change : overrides) command.insert(command.end(), {"--set", change});
  return ProcessorSeconds(RUSAGE_CHILDREN, [&] {
    const std::optional<ToolOutput> output =
        RunTool(command, {file}, kMostSecondsOfARun, kMostBytesOfARun);
    if (!std::filesystem::exists(out / "summary.json")) {
      throw std::runtime_error("the whole run failed: " +
                               (output ? output->err : "nearmiss is not built"));
    }
  });
}

/// A closed ring with ripples, of about this many triangles.
TriangleMesh RippledRing(std::size_t triangles) {
  const int across = std::max(3, static_cast<int>(std::sqrt(static_cast<double>(triangles) / 8)));
  const int around = 4 * across;
  const auto vertex = [&](int i, int j) { return i % around * across + j % across; };
  TriangleMesh mesh;
  for (int i = 0; i < around; ++i) {
    for (int j = 0; j < across; ++j) {
      const double u = 2 * std::numbers::pi * i / around;
      const double v = 2 * std::numbers::pi * j / across;
      const double tube = 0.25 + 0.02 * std::sin(31 * u) * std::sin(11 * v);
      const double out = 1 + tube * std::cos(v);
      mesh.vertices.emplace_back(out * std::cos(u), out * std::sin(u), tube * std::sin(v));
      mesh.triangles.push_back({vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1)});
      mesh.triangles.push_back({vertex(i, j), vertex(i + 1, j + 1), vertex(i, j + 1)});
    }
  }
  return mesh;
}

}  // namespace

void AddWholeRunBenchmark(const Workload& workload, const std::string& file,
                          const std::vector<std::string>& overrides, Contest& contest) {
  // The difference of two runs leaves out what does not grow with the samples, such as loading.
  const std::size_t few = kSamplesForEachConfiguration * workload.poses.size();
  contest.AddMeasured("campaign/whole", [=] {
    return (SecondsOfRun(file, overrides, 3 * few) - SecondsOfRun(file, overrides, few)) /
           static_cast<double>(2 * few);
  });
  contest.AddRatio("FCL's capped mesh distance / a sample of a whole run",
                   {"fcl/distance", "fcl/distance/collide_first"}, "campaign/whole");
}

void CompareLoading(std::size_t triangles) {
  const auto ring = std::make_shared<TriangleMesh>(RippledRing(triangles));
  const Cell cell = test::TwoBodies({test::At(Mesh{ring, "ring"})}, {test::At(Sphere{0.1})});
  const double ours = ProcessorSeconds(RUSAGE_SELF, [&] {
    exact::Oracle oracle(exact::MakeExactCell(cell, 1e-5), 0.02);
    if (!oracle.Judge(std::vector{1.0, 0.0, 0.0, 0.0, 0.0, 0.0}).readings[kNominal].raised)
      throw std::runtime_error("the oracle does not find a ball inside the ring");
  });
  const double peak_bytes = 1024 * static_cast<double>(UsageOf(RUSAGE_SELF).ru_maxrss);
  const PeerCell shapes = TrueShapes(cell, 1e-5);
  const double theirs = ProcessorSeconds(RUSAGE_SELF, [&] { const FclPeer peer(shapes); });
  fmt::print("One mesh of {} triangles\n", ring->triangles.size());
  fmt::print("{:<66}{:>8.2f}   {:.3g} s / {:.3g} s\n",
             "FCL building its tree / the oracle, up to its first verdict", theirs / ours, theirs,
             ours);
  fmt::print("{:<66}{:>8.2f} GB\n", "Peak memory up to that verdict, with the mesh",
             1e-9 * peak_bytes);
}

}  // namespace nearmiss::bench

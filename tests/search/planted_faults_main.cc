#include <fmt/format.h>

#include <algorithm>

#include <CLI/CLI.hpp>

#include "base/figures.h"
#include "reports/record/confidence.h"
#include "samplers/subset_simulation.h"
#include "tests/search/planted_faults/expected_fixes.h"
#include "tests/search/planted_faults/trials.h"
#include "tests/support/scratch.h"

// Prints the tables of docs/planted-faults.md.

namespace nearmiss::test {
namespace {

using Caught = std::optional<std::int64_t>;

constexpr std::array kSharedKinds = {"random", "sweep",    "sobol",  "singular",
                                     "task",   "boundary", "corners"};
constexpr int kGateReplicates = 40;
constexpr int kGateParticles = 1000;

std::string Shown(Caught queries) { return queries ? FormatCount(*queries) : "–"; }

/// These samplers ignore the checker, so one pass of the oracle serves every fault.
std::vector<Caught> TryOnAll(const PreparedCell& sound, const char* kind,
                             const std::vector<PreparedCell>& prepared_cells) {
  std::vector<CheckerPointer> checkers;
  checkers.reserve(prepared_cells.size());
  for (const PreparedCell& prepared : prepared_cells) checkers.push_back(prepared.checker->Clone());
  std::vector<Caught> caught(prepared_cells.size());
  for (Trial trial(sound, kind); !trial.IsOver();) {
    const JudgedUnit unit = trial.Next();
    if (!unit.misses.empty())
      throw std::runtime_error(fmt::format("{} faults the sound model", kind));
    for (std::size_t i = 0; i < prepared_cells.size(); ++i) {
      if (caught[i]) continue;
      const std::vector<std::size_t> misses = MissesOf(*checkers[i], unit);
      if (misses.empty()) continue;
      // A directed sampler is charged for its whole unit.
      caught[i] = trial.queries() - (unit.notes ? 0 : unit.size() - 1 - misses.front());
    }
  }
  return caught;
}

Caught TryHunt(const PreparedCell& prepared) {
  Trial trial(prepared, "hunt");
  return trial.Catches() ? Caught(trial.queries()) : std::nullopt;
}

/// The probability that a uniform configuration shows the fault, and its standard error: that of
/// the place where it can show, times the share of that place in which it does.
std::pair<double, double> EstimateProbability(const Fault& fault, const PreparedCell& prepared) {
  Judge judge(prepared);
  const auto score = [&](Configurations batch) {
    std::vector<double> scores(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) scores[i] = fault.remoteness(batch[i]);
    return scores;
  };
  Eigen::ArrayXd estimates = Eigen::ArrayXd::Zero(kGateReplicates);
  for (int replicate = 0; replicate < kGateReplicates; ++replicate) {
    RandomStream random(prepared.campaign.seed, 0, replicate);
    const SubsetEstimate place = SimulateSubsets(prepared.campaign.cell.joints, kGateParticles,
                                                 100 * kGateParticles, score, random);
    for (const std::vector<double>& q : place.events) {
      if (!judge.JudgeOne(q).misses.empty())
        estimates[replicate] += place.probability / static_cast<double>(place.events.size());
    }
  }
  const double variance = (estimates - estimates.mean()).square().sum() / (kGateReplicates - 1);
  return {estimates.mean(), std::sqrt(variance / kGateReplicates)};
}

void PrintSavings(const std::vector<Fault>& faults, const std::vector<PreparedCell>& prepared_cells,
                  const std::vector<Caught>& by_random, const std::vector<Caught>& by_mix) {
  const std::int64_t draws = MakeSampler(prepared_cells[0].campaign, 0)->planned_samples();
  fmt::print(
      "\n| Escapes random sampling | Miss probability | Mix | Saving |\n|---|---|--:|--:|\n");
  std::vector<double> savings;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    if (by_random[i]) continue;
    double probability = ProbabilityUpperBound(0, draws);
    std::string text = fmt::format("under {:.1e}", probability);
    if (faults[i].remoteness) {
      const auto [mean, error] = EstimateProbability(faults[i], prepared_cells[i]);
      probability = mean;
      text = fmt::format("{:.1e} ± {:.0f}%", mean, 100 * error / mean);
    }
    savings.push_back(
        by_mix[i] && probability > 0 ? 1 / probability / static_cast<double>(*by_mix[i]) : 0);
    fmt::print("| {} | {} | {} | {}{} |\n", faults[i].name, text, Shown(by_mix[i]),
               faults[i].remoteness ? "" : "over ", FormatCount(std::llround(savings.back())));
  }
  if (savings.empty()) return;
  std::ranges::sort(savings);
  fmt::print("\n{} of {} faults escape {} random samples. Their median saving is {}.\n",
             savings.size(), faults.size(), FormatCount(draws),
             FormatCount(std::llround(savings[(savings.size() - 1) / 2])));
}

int Benchmark(std::uint64_t seed, bool mix_only) {
  const std::vector<Fault> faults = PlantedFaults();
  const PreparedCell sound = Plant({}, SoundCampaign(seed));
  std::vector<PreparedCell> prepared_cells;
  prepared_cells.reserve(faults.size());
  for (const Fault& fault : faults) prepared_cells.push_back(Plant(fault, sound.campaign));

  std::vector<std::pair<std::string, std::vector<Caught>>> columns;
  const auto add_column = [&](const char* title, const auto& try_one) {
    columns.emplace_back(title, std::vector<Caught>(prepared_cells.size()));
    for (std::size_t i = 0; i < prepared_cells.size(); ++i) columns.back().second[i] = try_one(i);
  };
  if (!mix_only) {
    for (const char* kind : kSharedKinds)
      columns.emplace_back(kind, TryOnAll(sound, kind, prepared_cells));
    if (TryHunt(sound)) throw std::runtime_error("hunt faults the sound model");
    add_column("hunt", [&](std::size_t i) { return TryHunt(prepared_cells[i]); });
    add_column("mix, yes or no", [&](std::size_t i) {
      PreparedCell terse = Plant(faults[i], sound.campaign);
      terse.checker = YesOrNo(terse.checker->Clone());
      return QueriesOfTheMix(terse);
    });
  }
  add_column("mix", [&](std::size_t i) { return QueriesOfTheMix(prepared_cells[i]); });

  std::string titles = "| Fault |";
  std::string rules = "|---|";
  std::string totals = "| **Caught** |";
  for (const auto& [title, caught] : columns) {
    titles += fmt::format(" {} |", title);
    rules += "--:|";
    totals += fmt::format(" **{}** |", std::ssize(caught) - std::ranges::count(caught, Caught()));
  }
  fmt::print("{}\n{}\n", titles, rules);
  for (std::size_t i = 0; i < faults.size(); ++i) {
    fmt::print("| {} |", faults[i].name);
    for (const auto& [title, caught] : columns) fmt::print(" {} |", Shown(caught[i]));
    fmt::print("\n");
  }
  fmt::print("{}\n", totals);
  if (!mix_only)
    PrintSavings(faults, prepared_cells, columns.front().second, columns.back().second);
  return std::ranges::count(columns.back().second, Caught()) == 0 ? 0 : 1;
}

void PrintFirstFixes(const std::vector<Fault>& faults, std::uint64_t seed) {
  const Campaign sound = SoundCampaign(seed);
  fmt::print("| Fault | Fixes | The first | As expected |\n|---|--:|---|---|\n");
  int met = 0;
  for (const Fault& fault : faults) {
    const std::vector<Fix> fixes = FixesOfTheMix(Plant(fault, sound), 1);
    const bool is_met = !fixes.empty() && ExpectedFixOf(fault).IsMetBy(fixes[0], sound.cell);
    met += is_met ? 1 : 0;
    fmt::print("| {} | {} | {} | {} |\n", fault.name, fixes.size(),
               fixes.empty() ? "" : fixes[0].title + ". " + fixes[0].detail, is_met ? "yes" : "no");
  }
  fmt::print("\nThe first fix is as expected for {} of {} faults.\n\n", met, faults.size());
}

}  // namespace
}  // namespace nearmiss::test

int main(int argc, char** argv) {
  try {
    CLI::App app("Tries each sampler on checkers with planted faults.");
    std::uint64_t seed = 1;
    bool mix_only = false;
    app.add_option("--seed", seed, "Of every sampler");
    app.add_flag("--mix-only", mix_only, "Try the default mix alone, which is quick");
    std::string fixes;
    app.add_option("--fixes", fixes, "Print the first fix that each fault of one set gets")
        ->check(CLI::IsMember({"planted", "held-out"}));
    CLI11_PARSE(app, argc, argv);
    if (!fixes.empty()) {
      using namespace nearmiss::test;
      PrintFirstFixes(fixes == "planted" ? PlantedFaults() : HeldOutFaults(), seed);
      return 0;
    }
    return nearmiss::test::Benchmark(seed, mix_only);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}

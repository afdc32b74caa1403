#include "reports/chapters/comparison_tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

ComparisonTable Runs(std::string id, std::string title, const std::vector<RunSummary>& runs) {
  ComparisonTable table{std::move(id),
                        std::move(title),
                        "llrlrrrrrr",
                        {{"log", "started", "seed", "verdict", "samples", "misses", "worst case",
                          "findings", "mean latency", "worst"}}};
  for (const RunSummary& run : runs) {
    table.rows.push_back({run.log, run.started, std::to_string(run.seed), NameOf(run.verdict),
                          FormatCount(run.counts[kNominal].Samples()),
                          FormatCount(run.counts[kNominal].false_negatives),
                          FormatCount(run.counts[kWorstCase].false_negatives),
                          FormatCount(run.findings), FormatTime(run.latency.mean),
                          FormatTime(run.latency.worst)});
  }
  return table;
}

ComparisonTable FlipTable(const SharedSamples& shared) {
  ComparisonTable table{"flips",
                        fmt::format("Flipped verdicts on the {} that both runs judged",
                                    CountOf(shared.count, "sample")),
                        "lrr",
                        {{"samples with", Label(kNominal), Label(kWorstCase)}}};
  if (shared.count == 0) return table;
  for (const auto& [label, count] : {std::pair("a new miss", &Flips::new_misses),
                                     {"a new masked miss", &Flips::new_masked_misses},
                                     {"a grown shortfall", &Flips::deeper_misses},
                                     {"a mended miss", &Flips::mended_misses},
                                     {"a new false alarm", &Flips::new_false_alarms},
                                     {"a mended false alarm", &Flips::mended_false_alarms},
                                     {"a new hazard", &Flips::new_hazards},
                                     {"a hazard that is gone", &Flips::lost_hazards}}) {
    table.rows.push_back({label, FormatCount(shared.flips[kNominal].*count),
                          FormatCount(shared.flips[kWorstCase].*count)});
  }
  return table;
}

ComparisonTable Rates(const std::vector<RateTest>& tests) {
  ComparisonTable table{"rates",
                        "Rates among the random samples, by Fisher's exact test",
                        "lrrrl",
                        {{"rate of", "baseline", "candidate", "p", "change"}}};
  for (const RateTest& test : tests) {
    if (test.is_of_pair && !test.significant) continue;
    const auto rate = [&](std::size_t side) {
      return test.trials[side] == 0 ? "-"
                                    : FormatShare(static_cast<double>(test.events[side]) /
                                                  static_cast<double>(test.trials[side]));
    };
    const char* direction = test.rose ? "rose" : "fell";
    table.rows.push_back({test.name, rate(0), rate(1), fmt::format("{:.2g}", test.p),
                          test.significant ? direction : "within chance"});
  }
  return table;
}

ComparisonTable Findings(const std::vector<FindingChange>& changes, FindingChange::Status status) {
  constexpr std::array kTitles = {"New findings", "Persisting findings",
                                  "Fixed findings, or ones that the candidate did not meet"};
  const auto count = std::ranges::count(changes, status, &FindingChange::status);
  ComparisonTable table{
      NameOf(status),
      fmt::format("{} ({})", kTitles.at(static_cast<std::size_t>(status)), FormatCount(count)),
      "lllrrl",
      {{"finding", "envelope", "cause", "misses", "shortfall", "pair"}}};
  std::vector<FindingChange> chosen;
  std::ranges::copy_if(changes, std::back_inserter(chosen),
                       [&](const FindingChange& c) { return c.status == status; });
  std::ranges::stable_sort(chosen, std::greater(), [](const FindingChange& c) {
    return std::abs(c.counts[1] - c.counts[0]);
  });
  for (const FindingChange& change : chosen) {
    const auto shortfall = [&](std::size_t side) {
      return change.shortfalls[side] ? FormatLength(*change.shortfalls[side]) : "-";
    };
    table.rows.push_back({change.id, Label(change.envelope), NameOf(change.cause),
                          FormatCount(change.counts[0]) + " → " + FormatCount(change.counts[1]),
                          shortfall(0) + " → " + shortfall(1),
                          change.bodies[0] + " and " + change.bodies[1]});
  }
  return table;
}

ComparisonTable Differences(const std::vector<std::string>& differences) {
  ComparisonTable table{
      "inputs", "What differs in the inputs", "l", {{"from the baseline to the candidate"}}};
  for (const std::string& difference : differences) table.rows.push_back({difference});
  if (differences.empty()) table.rows.push_back({"nothing"});
  return table;
}

}  // namespace

std::vector<ComparisonTable> ComparisonTables(const Comparison& comparison, std::size_t most_rows) {
  using Status = FindingChange::Status;
  std::vector<ComparisonTable> tables = {Runs("runs", "The baseline and the candidate",
                                              {comparison.runs.begin(), comparison.runs.end()}),
                                         Differences(comparison.differences),
                                         FlipTable(comparison.shared),
                                         Rates(comparison.rates),
                                         Findings(comparison.findings, Status::kNew),
                                         Findings(comparison.findings, Status::kFixed),
                                         Findings(comparison.findings, Status::kPersisting)};
  for (ComparisonTable& table : tables) {
    if (table.rows.size() <= most_rows + 1) continue;
    table.title += fmt::format("; {} more are in compare.json", table.rows.size() - 1 - most_rows);
    table.rows.resize(most_rows + 1);
  }
  tables.push_back(Runs("nights", "Night by night", comparison.trend));
  std::erase_if(tables, [](const ComparisonTable& table) { return table.rows.size() == 1; });
  return tables;
}

const char* ComparisonWord(const Comparison& comparison) {
  return comparison.regressions.empty() ? "NO REGRESSION" : "REGRESSION";
}

std::string ComparisonSubject(const Comparison& comparison) {
  return fmt::format("{} against the baseline {}", comparison.runs[1].log, comparison.runs[0].log);
}

}  // namespace nearmiss

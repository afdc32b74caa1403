#include <functional>

#include "reports/chapters/chapters.h"
#include "reports/compare/comparison.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kComparedRowsInBrief = 8;
constexpr std::size_t kComparedRowsOnPage = 2000;

struct Series {
  const char* label;
  const char* colour;
  std::function<double(const RunSummary&)> value;
};

Axis NightAxis(const std::vector<RunSummary>& trend) {
  constexpr std::size_t kMostTicks = 5;
  Axis axis{"log, in the order given", -0.3, static_cast<double>(trend.size()) - 0.7};
  for (std::size_t i = 0; i < trend.size(); i += (trend.size() + kMostTicks - 1) / kMostTicks) {
    axis.ticks.push_back(
        {static_cast<double>(i), i == 0 ? "baseline" : trend[i].started.substr(0, 10)});
  }
  return axis;
}

Figure TrendFigure(const std::vector<RunSummary>& trend, const char* title, const char* unit,
                   const std::vector<Series>& all, const char* caption) {
  double most = 0;
  for (const Series& series : all) {
    for (const RunSummary& run : trend) most = std::max(most, series.value(run));
  }
  Plot plot(NightAxis(trend), Axis::Linear(unit, 0, most > 0 ? 1.1 * most : 1));
  std::vector<LegendEntry> legend;
  for (const Series& series : all) {
    std::vector<PlotPoint> points;
    points.reserve(trend.size());
    for (const RunSummary& run : trend)
      points.push_back({static_cast<double>(points.size()), series.value(run)});
    plot.Line(points, series.colour);
    for (std::size_t i = 0; i < trend.size(); ++i) plot.Dot(points[i], series.colour, trend[i].log);
    legend.push_back({series.label, series.colour, Mark::kLine});
  }
  return {title, plot.Render(), legend, caption};
}

bool HasWorstCase(std::span<const RunSummary> runs) {
  return std::ranges::any_of(runs, &RunSummary::worst_case_assessed);
}

Table WithoutColumn(Table table, std::size_t column) {
  table.alignment.erase(column, 1);
  table.headings.erase(table.headings.begin() + column);
  for (Row& row : table.rows) row.erase(row.begin() + column);
  return table;
}

Blocks Trend(const std::vector<RunSummary>& trend) {
  if (trend.empty()) return {};
  const auto misses = [](Envelope envelope) {
    return [envelope](const RunSummary& run) {
      const Counts& c = run.counts[envelope];
      return 1e6 * static_cast<double>(c.false_negatives) /
             static_cast<double>(std::max<std::int64_t>(c.Samples(), 1));
    };
  };
  const auto alarms = [](const RunSummary& run) {
    return 100 * run.random_counts[kNominal].FalsePositiveRate().value_or(0);
  };
  std::vector<Series> envelopes = {{"nominal", kVermilion, misses(kNominal)}};
  if (std::ranges::all_of(trend, &RunSummary::worst_case_assessed))
    envelopes.insert(envelopes.begin(), {"worst case", kBlue, misses(kWorstCase)});
  return {SideBySide{
      {TrendFigure(trend, "Misses", "per million samples", envelopes,
                   "Hazards that raised no alarm, over all samplers."),
       TrendFigure(trend, "Findings", "count",
                   {{"findings", kVermilion,
                     [](const RunSummary& run) { return static_cast<double>(run.findings); }}},
                   "One for each envelope, pair and cause that was missed, masked or not."),
       TrendFigure(trend, "False-positive rate", "%", {{"nominal", kBlue, alarms}},
                   "Over the random samples; 0 for a run that has none."),
       TrendFigure(trend, "Checker latency", "µs",
                   {{"99.9th percentile", kSky,
                     [](const RunSummary& run) { return 1e6 * run.latency.p999; }},
                    {"mean", kBlue, [](const RunSummary& run) { return 1e6 * run.latency.mean; }}},
                   "One-configuration calls, each on the machine of its own run.")}}};
}

Table RunsTable(const char* id, std::span<const RunSummary> runs) {
  Table table(id, "llrlrrrrrr",
              {"log", "started", "seed", "verdict", "samples", "misses", "worst case", "findings",
               "mean latency", "worst"});
  for (const RunSummary& run : runs) {
    table.Add({run.log, run.started, std::to_string(run.seed), NameOf(run.verdict),
               FormatCount(run.counts[kNominal].Samples()),
               FormatCount(run.counts[kNominal].false_negatives),
               run.worst_case_assessed ? FormatCount(run.counts[kWorstCase].false_negatives) : "-",
               FormatCount(run.findings), FormatTime(run.latency.mean),
               FormatTime(run.latency.worst)});
  }
  return HasWorstCase(runs) ? table : WithoutColumn(table, 6);
}

Table FlipTable(const SharedSamples& shared, const RunSummary& candidate) {
  Table table("flips", "lrr", {"samples with", Label(kNominal), Label(kWorstCase)});
  if (shared.count == 0) return table;
  for (const auto& [label, count] : {std::pair("a new miss", &Flips::new_misses),
                                     {"a new masked miss", &Flips::new_masked_misses},
                                     {"a grown shortfall", &Flips::deeper_misses},
                                     {"a mended miss", &Flips::mended_misses},
                                     {"a new false alarm", &Flips::new_false_alarms},
                                     {"a mended false alarm", &Flips::mended_false_alarms},
                                     {"a new hazard", &Flips::new_hazards},
                                     {"a hazard that is gone", &Flips::lost_hazards}}) {
    if (count == &Flips::new_masked_misses && !candidate.counts_masked) continue;
    table.Add({label, FormatCount(shared.flips[kNominal].*count),
               FormatCount(shared.flips[kWorstCase].*count)});
  }
  return candidate.worst_case_assessed ? table : WithoutColumn(table, 2);
}

Table RateTable(const std::vector<RateTest>& tests) {
  Table table("rates", "lrrrl", {"rate of", "baseline", "candidate", "p", "change"});
  for (const RateTest& test : tests) {
    if (test.is_of_pair && !test.significant) continue;
    const auto rate = [&](std::size_t side) {
      return ShareLabel(RatioOf(test.events[side], test.trials[side]));
    };
    const char* direction = test.rose ? "rose" : "fell";
    table.Add({test.name, rate(0), rate(1), fmt::format("{:.2g}", test.p),
               test.significant ? direction : "within chance"});
  }
  return table;
}

Table ChangeTable(const Comparison& comparison, FindingChange::Status status) {
  const std::vector<FindingChange>& changes = comparison.findings;
  Table table(NameOf(status), "lllrrrl",
              {"finding", "envelope", "cause", "misses", "masked", "shortfall", "pair"});
  const auto moved = [&](int i) { return std::abs(changes[i].counts[1] - changes[i].counts[0]); };
  for (const int i : Ranked(changes.size(), std::greater(), moved)) {
    const FindingChange& change = changes[i];
    if (change.status != status) continue;
    const auto shortfall = [&](std::size_t side) {
      return change.shortfalls[side] ? FormatLength(*change.shortfalls[side]) : "-";
    };
    const auto misses = [&](std::size_t side) {
      return FormatCount(change.counts[side] - change.masked[side]);
    };
    const auto masked = [&](std::size_t side) {
      return comparison.runs[side].counts_masked ? FormatCount(change.masked[side]) : "-";
    };
    table.Add({change.id, Label(change.envelope), NameOf(change.cause),
               misses(0) + " → " + misses(1), masked(0) + " → " + masked(1),
               shortfall(0) + " → " + shortfall(1), change.bodies[0] + " and " + change.bodies[1]});
  }
  return std::ranges::any_of(comparison.runs, &RunSummary::counts_masked) ? table
                                                                          : WithoutColumn(table, 4);
}

Table DifferenceTable(const std::vector<std::string>& differences) {
  Table table("inputs", "l", {"from the baseline to the candidate"});
  for (const std::string& difference : differences) table.Add({difference});
  if (differences.empty()) table.Add({"nothing"});
  return table;
}

/// The first `most` rows, under a caption that counts the others.
Blocks Captioned(std::string caption, Table table, std::size_t most) {
  table.id += "-table";
  if (table.rows.size() > most) {
    caption += fmt::format("; {} more are in compare.json", table.rows.size() - most);
    table.rows.resize(most);
  }
  return {Only(kHtml, Note{caption}), Only(kMarkdown | kTerminal, Heading{caption, 2}), table};
}

/// A chapter of one table, whose id it takes. A long table is cut, unless it must stay `whole`.
Chapter TableChapter(const char* title, const std::string& caption, const Table& table,
                     bool whole = false) {
  if (table.rows.empty()) return {};
  const Only page(kHtml, Captioned(caption, table, whole ? SIZE_MAX : kComparedRowsOnPage));
  const Only brief(kMarkdown | kTerminal,
                   Captioned(caption, table, whole ? SIZE_MAX : kComparedRowsInBrief));
  return {table.id, title, {page, brief}, kHtml};
}

std::vector<Chapter> ComparisonChapters(const Comparison& comparison) {
  using enum FindingChange::Status;
  const auto changes = [&](const char* title, const char* caption, FindingChange::Status status) {
    const Table table = ChangeTable(comparison, status);
    return TableChapter(title, Counted(caption, table.rows.size()), table);
  };
  const std::string flipped = fmt::format("Flipped verdicts on the {} that both runs judged",
                                          CountOf(comparison.shared.count, "sample"));
  return {
      {"trend", "Trend", {Only(kHtml, Trend(comparison.trend))}},
      TableChapter("Runs", "The baseline and the candidate", RunsTable("runs", comparison.runs)),
      TableChapter("Inputs", "What differs in the inputs", DifferenceTable(comparison.differences)),
      TableChapter("Flips", flipped, FlipTable(comparison.shared, comparison.runs[1])),
      TableChapter("Rates", "Rates among the random samples, by Fisher's exact test",
                   RateTable(comparison.rates)),
      changes("New", "New findings", kNew),
      changes("Fixed", "Fixed findings, or ones that the candidate did not meet", kFixed),
      changes("Persisting", "Persisting findings", kPersisting),
      TableChapter("Nights", "Night by night", RunsTable("nights", comparison.trend),
                   /*whole=*/true)};
}

Document ComparisonDocument(const Comparison& comparison) {
  const bool is_worse = !comparison.regressions.empty();
  const Banner banner{
      is_worse ? Tone::kBad : Tone::kGood,
      comparison.runs[1].name + ": comparison with the baseline",
      is_worse ? "REGRESSION" : "NO REGRESSION",
      fmt::format("{} against the baseline {}", comparison.runs[1].log, comparison.runs[0].log)};
  Only page(kHtml, Paragraphs(comparison.regressions));
  List list = ListOf(comparison.regressions);
  Only terminal(kTerminal, Line{banner.outcome + ": " + banner.subject}, list);
  for (const std::string& note : comparison.notes) {
    page.blocks.emplace_back(Note{note});
    list.items.push_back({"Note: " + note});
    terminal.blocks.emplace_back(Paragraph{"Note: " + note, 6});
  }
  const Only markdown(kMarkdown, Heading{banner.outcome, 1}, Line{banner.subject}, list);
  return {banner.about, banner, {page, markdown, terminal}, ComparisonChapters(comparison)};
}

}  // namespace
}  // namespace nearmiss::reports

std::string nearmiss::RenderComparisonText(const Comparison& comparison) {
  return DrawTerminal(reports::ComparisonDocument(comparison));
}

std::string nearmiss::RenderComparisonMarkdown(const Comparison& comparison) {
  return DrawMarkdown(reports::ComparisonDocument(comparison));
}

std::string nearmiss::RenderComparisonHtml(const Comparison& comparison) {
  return DrawHtml(reports::ComparisonDocument(comparison));
}

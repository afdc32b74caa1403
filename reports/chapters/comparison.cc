#include "reports/chapters/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>

#include "base/quoting.h"
#include "reports/chapters/comparison_tables.h"
#include "reports/render/html.h"
#include "reports/render/markdown.h"
#include "reports/render/plot.h"
#include "reports/render/text_table.h"

namespace nearmiss {
namespace {

constexpr std::size_t kRowsInBrief = 8;
constexpr std::size_t kRowsOnPage = 2000;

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

Markup TrendFigure(const std::vector<RunSummary>& trend, const char* title, const char* unit,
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
  return Figure(title, plot.Render(), legend, caption);
}

Markup Trend(const std::vector<RunSummary>& trend) {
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
  return SideBySide(
      TrendFigure(
          trend, "Misses", "per million samples",
          {{"worst case", kBlue, misses(kWorstCase)}, {"nominal", kVermilion, misses(kNominal)}},
          "Hazards that raised no alarm, over all samplers.") +
      TrendFigure(trend, "Findings", "count",
                  {{"findings", kVermilion,
                    [](const RunSummary& run) { return static_cast<double>(run.findings); }}},
                  "One for each envelope, pair and cause that was missed, masked or not.") +
      TrendFigure(trend, "False-positive rate", "%", {{"nominal", kBlue, alarms}},
                  "Over the random samples; 0 for a run that has none.") +
      TrendFigure(trend, "Checker latency", "µs",
                  {{"99.9th percentile", kSky,
                    [](const RunSummary& run) { return 1e6 * run.latency.p999; }},
                   {"mean", kBlue, [](const RunSummary& run) { return 1e6 * run.latency.mean; }}},
                  "One-configuration calls, each on the machine of its own run."));
}

Markup ToHtml(const ComparisonTable& table) {
  const auto cells = [](const std::vector<std::string>& row) {
    return std::vector<Markup>(row.begin(), row.end());
  };
  HtmlTable html(table.id + "-table", table.alignment, cells(table.rows.front()));
  for (std::size_t row = 1; row < table.rows.size(); ++row) html.Add(cells(table.rows[row]));
  return html.Render();
}

}  // namespace

std::string RenderComparisonText(const Comparison& comparison) {
  std::string text =
      fmt::format("{}: {}\n", ComparisonWord(comparison), Printable(ComparisonSubject(comparison)));
  for (const std::string& regression : comparison.regressions) text += Wrap(regression, "- ", "  ");
  for (const std::string& note : comparison.notes) text += Wrap(note, "Note: ", "      ");
  for (const ComparisonTable& table : ComparisonTables(comparison, kRowsInBrief)) {
    TextTable columns(table.alignment);
    for (const auto& row : table.rows) columns.Add(row);
    text += fmt::format("\n{}\n{}", table.title, columns.Render());
  }
  return text;
}

std::string RenderComparisonMarkdown(const Comparison& comparison) {
  std::string text = fmt::format("# {}\n\n{}\n\n", ComparisonWord(comparison),
                                 MarkdownText(ComparisonSubject(comparison)));
  for (const std::string& regression : comparison.regressions)
    text += fmt::format("- {}\n", MarkdownText(regression));
  for (const std::string& note : comparison.notes)
    text += fmt::format("- Note: {}\n", MarkdownText(note));
  for (const ComparisonTable& table : ComparisonTables(comparison, kRowsInBrief)) {
    text += fmt::format("\n## {}\n\n{}", MarkdownText(table.title),
                        MarkdownTable(table.alignment, table.rows));
  }
  return text;
}

std::string RenderComparisonHtml(const Comparison& comparison) {
  Markup reasons;
  for (const std::string& regression : comparison.regressions) reasons += Paragraph(regression);
  for (const std::string& note : comparison.notes) reasons += Note(note);
  const std::string about = comparison.runs[1].name + ": comparison with the baseline";
  Page page{about,
            Banner(comparison.regressions.empty() ? Tone::kGood : Tone::kBad, about,
                   ComparisonWord(comparison), ComparisonSubject(comparison), reasons),
            {{"trend", "Trend", Trend(comparison.trend)}}};
  for (const ComparisonTable& table : ComparisonTables(comparison, kRowsOnPage)) {
    std::string heading = table.id;
    heading.front() = static_cast<char>(std::toupper(heading.front()));
    page.sections.push_back({table.id, heading, Note(table.title) + ToHtml(table)});
  }
  return RenderPage(page);
}

}  // namespace nearmiss

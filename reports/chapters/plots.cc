#include <cmath>

#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

constexpr double kMillimetres = 1e3;
constexpr std::size_t kDeflectedPairsShown = 10;
constexpr std::size_t kLatencyBinsPerBar = 5;
constexpr std::int64_t kHeadroom = 5;  // A factor that keeps the rules' labels off the data.

std::int64_t Most(const std::vector<std::int64_t>& counts) {
  return counts.empty() ? 0 : std::ranges::max(counts);
}

void DrawGrid(const DistanceGrid& grid, const CountColours& colours, Plot& plot) {
  const double width =
      grid.true_range * kMillimetres / static_cast<double>(grid.columns.size() - 1);
  const double reach = grid.checker_range * kMillimetres;
  double right = 0;
  for (const std::vector<std::int64_t>& column : grid.columns) {
    const double height = 2 * reach / static_cast<double>(column.size());
    double bottom = -reach;
    for (const std::int64_t count : column) {
      if (count > 0)
        plot.Rectangle({right - width, bottom}, {right, bottom + height}, colours.Of(count));
      bottom += height;
    }
    right += width;
  }
}

/// The curve's points with margins from `from` to `to`, and the one that leads up to them.
std::vector<PlotPoint> AgainstMargin(const MarginCurve& curve,
                                     const std::vector<std::int64_t>& counts, double from = 0,
                                     double to = kInfinity) {
  std::vector<PlotPoint> points;
  for (std::size_t i = 0; i < std::min(counts.size(), curve.margins.size()); ++i) {
    if (curve.margins[i] <= from) points.clear();
    if (curve.margins[i] > to) break;
    points.push_back({curve.margins[i] * kMillimetres, static_cast<double>(counts[i])});
  }
  return points;
}

/// Marks the least margin with no miss, and says what it is.
std::string MarkSafeMargin(const Statistics& statistics, Envelope envelope, Plot& plot) {
  const MarginCurve& curve = statistics.margin_curves[envelope];
  if (!curve.least_safe_margin) {
    const bool had_hazard = statistics.counts[envelope].Hazards() > 0;
    return fmt::format("{} ({})", had_hazard ? "none would do" : "no hazard met", Label(envelope));
  }
  std::string margin =
      fmt::format("{} ({})", FormatLeastMargin(*curve.least_safe_margin), Label(envelope));
  plot.Rule(*curve.least_safe_margin * kMillimetres, "no miss from " + margin);
  return margin;
}

/// The pairs that were a worst-case hazard, those with the largest δ first.
std::vector<int> MostDeflectedPairs(const std::vector<PairStatistics>& statistics) {
  const auto hazards = [&](int pair) { return statistics[pair].counts[kWorstCase].Hazards(); };
  std::vector<int> pairs = Ranked(statistics.size(), std::greater(), [&](int pair) {
    return std::pair(statistics[pair].most_deflection, hazards(pair));
  });
  std::erase_if(pairs, [&](int pair) { return hazards(pair) == 0; });
  return pairs;
}

double BarStart(std::size_t bar) {
  return Latency::kShortest *
         std::pow(10.0, static_cast<double>(bar * kLatencyBinsPerBar) / Latency::kBinsPerDecade);
}

Figure EmptyFigure(const char* title, const char* why) { return {title, {}, {}, why}; }

Figure DistanceFigure(const DistanceGrid& grid) {
  constexpr const char* kTitle = "Checker against true distance";
  std::int64_t most = 0;
  for (const auto& column : grid.columns) most = std::max(most, Most(column));
  if (most == 0 || grid.columns.size() < 2) {
    return EmptyFigure(kTitle, "No sample had a true distance below the cap.");
  }
  const double range = grid.true_range * kMillimetres;
  const double reach = grid.checker_range * kMillimetres;
  const double contact = -range / static_cast<double>(grid.columns.size() - 1);
  Plot plot(Axis::Linear("true distance (mm); contact is left of 0", contact, range),
            Axis::Linear("checker's distance (mm)", -reach, reach));
  const CountColours colours(CountColours::Hue::kCool, most);
  DrawGrid(grid, colours, plot);
  plot.Line({{0, 0}, {std::min(range, reach), std::min(range, reach)}}, kVermilion, Mark::kDashes);
  std::vector<LegendEntry> legend = colours.Legend();
  legend.back().label += " samples";
  legend.push_back({"exact", kVermilion, Mark::kDashes});
  return {kTitle, plot.Render(), legend,
          "Above the dashes the checker claims more room than there is; below, it is "
          "cautious. Nominal samples; the top and bottom rows also hold what lies beyond."};
}

Figure MarginFigure(const PartRecord& record) {
  constexpr const char* kTitle = "Misses and false alarms against margin";
  const PerEnvelope<MarginCurve>& curves = record.statistics.margin_curves;
  if (curves[kNominal].margins.size() < 2 || record.Samples() == 0) {
    return EmptyFigure(kTitle, "No distances were kept from which to try other margins.");
  }
  constexpr double kRoomBeyond = 1.04;  // So that the safe margin's line is not the frame.
  std::int64_t most = 0;
  double counted = 0;
  double safe = 0;
  for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
    const MarginCurve& curve = curves[envelope];
    most =
        std::max({most, Most(curve.misses), Most(curve.masked_misses), Most(curve.false_alarms)});
    if (!curve.margins.empty()) counted = std::max(counted, curve.margins.back());
    safe = std::max(safe, curve.least_safe_margin.value_or(0));
  }
  Plot plot(Axis::Linear("margin (mm)", 0, std::max(counted, kRoomBeyond * safe) * kMillimetres),
            Axis::Counts("samples", kHeadroom * most));
  std::optional<double> estimated_from;
  std::string safe_margins;
  for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
    const MarginCurve& curve = curves[envelope];
    const Mark mark = envelope == kNominal ? Mark::kLine : Mark::kDashes;
    const double exact_to = curve.counted_to.value_or(kInfinity);
    if (!curve.margins.empty() && exact_to < curve.margins.back()) {
      plot.Line(AgainstMargin(curve, curve.false_alarms, exact_to), kSky, mark);
      estimated_from = std::min(estimated_from.value_or(exact_to), exact_to);
    }
    plot.Line(AgainstMargin(curve, curve.false_alarms, 0, exact_to), kBlue, mark);
    if (!curve.masked_misses.empty())
      plot.Line(AgainstMargin(curve, curve.masked_misses), kOrange, mark);
    plot.Line(AgainstMargin(curve, curve.misses), kVermilion, mark);
    safe_margins +=
        (envelope == kNominal ? "" : ", ") + MarkSafeMargin(record.statistics, envelope, plot);
  }
  const bool has_masked = !curves[kNominal].masked_misses.empty();
  std::vector<LegendEntry> legend = {{"misses", kVermilion, Mark::kLine}};
  if (has_masked) legend.push_back({"masked misses", kOrange, Mark::kLine});
  legend.push_back({"false alarms", kBlue, Mark::kLine});
  std::string caption =
      fmt::format("What one margin for every pair would have given{}. The least with no miss: {}.",
                  has_masked ? "" : ", masked misses aside", safe_margins);
  if (estimated_from) {
    legend.push_back({"false alarms, estimated", kSky, Mark::kLine});
    caption += fmt::format(" Beyond {}, false alarms are estimated from a share of the samples.",
                           FormatLength(*estimated_from));
  }
  if (safe > counted)
    caption += fmt::format(" The log has counts up to {} only.", FormatLength(counted));
  if (record.worst_case_assessed) legend.push_back({"worst case", kInk, Mark::kDashes});
  return {kTitle, plot.Render(), legend, caption};
}

Figure DeflectionFigure(const PartRecord& record) {
  constexpr const char* kTitle = "Deflection envelope";
  if (!record.worst_case_assessed) return EmptyFigure(kTitle, "No deflection is given.");
  const std::vector<PairStatistics>& statistics = record.statistics.pairs;
  std::vector<int> pairs = MostDeflectedPairs(statistics);
  if (pairs.empty()) return EmptyFigure(kTitle, "No pair was a worst-case hazard.");
  const std::string all = CountOf(std::ssize(pairs), "pair");
  pairs.resize(std::min(pairs.size(), kDeflectedPairsShown));

  Axis rows{"", static_cast<double>(pairs.size()) - 0.5, -0.5};
  for (const int pair : pairs) {
    const auto [a, b] = record.cell.BodyNames(pair);
    rows.ticks.push_back({static_cast<double>(rows.ticks.size()),
                          fmt::format("{} · {}", Abbreviate(a, 19), Abbreviate(b, 19))});
  }
  const double widest = statistics[pairs.front()].most_deflection * kMillimetres;
  Plot plot(Axis::Linear("deflection bound δ (mm)", 0, 1.1 * widest), rows, {.left = 270});
  for (double row = 0; const int pair : pairs) {
    const PairStatistics& delta = statistics[pair];
    plot.Rectangle({delta.least_deflection * kMillimetres, row - 0.22},
                   {delta.most_deflection * kMillimetres, row + 0.22}, kSky);
    plot.Dot(
        {delta.mean_deflection * kMillimetres, row}, kInk,
        fmt::format("{}: {} to {}", PairLabel(record.cell, pair),
                    FormatLength(delta.least_deflection), FormatLength(delta.most_deflection)));
    ++row;
  }
  return {kTitle,
          plot.Render(),
          {{"least to most", kSky}, {"mean", kInk, Mark::kDot}},
          fmt::format("How much closer deflection can bring a pair, over its worst-case "
                      "hazards: the widest {} of {} that had any.",
                      pairs.size(), all)};
}

Figure LatencyFigure(const Latency& latency) {
  constexpr const char* kTitle = "Checker latency";
  std::vector<std::int64_t> bars(latency.histogram.size() / kLatencyBinsPerBar + 1);
  for (std::size_t bin = 0; bin < latency.histogram.size(); ++bin) {
    bars[bin / kLatencyBinsPerBar] += latency.histogram[bin];
  }
  if (Most(bars) == 0) return EmptyFigure(kTitle, "No call was timed.");
  const auto first = std::ranges::find_if(bars, [](std::int64_t calls) { return calls > 0; });
  const double shortest = BarStart(first - bars.begin());
  Plot plot(Axis::Logarithmic("time of one call", shortest, std::max(shortest, latency.worst),
                              FormatTime),
            Axis::Counts("calls", kHeadroom * Most(bars)));
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    if (bars[bar] == 0) continue;
    plot.Rectangle({BarStart(bar), 0}, {BarStart(bar + 1), static_cast<double>(bars[bar])}, kSky);
  }
  plot.Rule(latency.mean, "mean " + FormatTime(latency.mean));
  plot.Rule(latency.p999, "99.9% " + FormatTime(latency.p999));
  plot.Rule(latency.worst, "worst " + FormatTime(latency.worst));
  return {kTitle,
          plot.Render(),
          {{CountOf(latency.calls, "one-configuration call"), kSky}},
          "A control cycle must fit the right-hand tail. This is wall time, so it includes "
          "whatever else the machine did meanwhile."};
}

}  // namespace

Blocks PlotsChapter(const LoggedRun& run) {
  const PartRecord& record = run.record;
  if (record.HasOnlyScenarios()) return {};
  const Statistics& statistics = record.statistics;
  return {SideBySide{{DistanceFigure(statistics.distances), MarginFigure(record)}},
          PairMapFigures(record.cell, statistics.pairs, record.worst_case_assessed),
          SweepFigures(record.cell, statistics.sweeps, record.worst_case_assessed),
          SideBySide{{DeflectionFigure(record), LatencyFigure(statistics.latency)}}};
}

}  // namespace nearmiss::reports

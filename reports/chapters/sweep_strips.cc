#include <cmath>
#include <numbers>

#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kJointsPerFigure = 8;  // So that a figure fits half a printed page.
constexpr std::size_t kLongestStripName = 26;

// Pixels.
constexpr double kStripsWidth = 1120;
constexpr double kJointNames = 250;
constexpr double kStripWidth = kStripsWidth - kJointNames - 30;
constexpr double kStripHeight = 18;
constexpr double kStripGap = 2;
constexpr double kAxisHeight = 24;

constexpr int kLeastMissPercent = 20;

/// A bar for each bin, as tall as `percent` of its counts. Neighbours of one height share a bar.
template <class Percent>
Markup Bars(const std::vector<Counts>& bins, const char* colour, Percent percent) {
  const auto height = [&](std::size_t i) { return bins[i].Samples() > 0 ? percent(bins[i]) : 0; };
  std::string path;
  for (std::size_t start = 0, end = 0; start < bins.size(); start = end) {
    while (end < bins.size() && height(end) == height(start)) ++end;
    path += fmt::format("V{}H{}", height(start), end);
  }
  return Fill(R"(<path fill="{}" d="M0 0{}V0z"/>)", colour, path);
}

/// Rounded up, so that a single sample shows.
int PercentOf(std::int64_t count, const Counts& bin) {
  return static_cast<int>(
      std::ceil(100 * static_cast<double>(count) / static_cast<double>(bin.Samples())));
}

/// Misses are at the bottom, and never too thin to see.
Markup Strip(const std::vector<Counts>& bins, double top) {
  if (bins.empty()) return {};
  const Markup bars =
      Bars(bins, kPale, [](const Counts&) { return 100; }) +
      Bars(bins, kSky,
           [](const Counts& c) { return PercentOf(c.Hazards() + c.false_positives, c); }) +
      Bars(bins, kBlue, [](const Counts& c) { return PercentOf(c.Hazards(), c); }) +
      Bars(bins, kVermilion, [](const Counts& c) {
        return c.false_negatives > 0 ? std::max(PercentOf(c.false_negatives, c), kLeastMissPercent)
                                     : 0;
      });
  return Fill(R"svg(<g transform="translate({} {}) scale({:.5f} {})">{}</g>)svg", kJointNames,
              top + kStripHeight, kStripWidth / static_cast<double>(bins.size()),
              -kStripHeight / 100, bars);
}

Markup JointAxis(const JointRecord& joint, double top) {
  const double to_unit = joint.slides ? 1e3 : 180 / std::numbers::pi;
  const Axis axis = Axis::Linear("", joint.lower * to_unit, joint.upper * to_unit);
  Markup marks;
  for (const Tick& tick : axis.ticks) {
    const double x = kJointNames + axis.Share(tick.value) * kStripWidth;
    marks += Fill(R"(<path class="axes" d="M{:.1f} {}v4"/>)", x, top - kStripGap);
    marks += SvgText(x, top + 8, "middle", tick.label + (joint.slides ? " mm" : "°"));
  }
  return marks;
}

/// Draws one joint at `top`, and moves `top` below it.
Markup JointRow(const JointRecord& joint, const SweepStrip& strip, bool has_worst_case,
                double& top) {
  Markup row =
      SvgText(0, top + kStripHeight / 2, "start", Abbreviate(joint.name, kLongestStripName));
  Markup labels;
  for (const Envelope envelope : AssessedEnvelopes(has_worst_case)) {
    row += Strip(strip.bins[envelope], top);
    labels += SvgText(kJointNames - 6, top + kStripHeight / 2, "end", Label(envelope));
    top += kStripHeight + kStripGap;
  }
  row += Fill(R"(<g class="small">{}{}</g>)", labels, JointAxis(joint, top));
  top += kAxisHeight;
  return row;
}

}  // namespace

Blocks SweepFigures(const CellRecord& cell, const std::vector<SweepStrip>& sweeps,
                    bool has_worst_case) {
  if (sweeps.empty()) return {Figure{"Joint sweeps", {}, {}, "No joint was swept."}};
  Blocks figures;
  std::size_t next = 0;
  for (std::size_t bytes = 0; next < sweeps.size() && bytes < budget::kSweeps;) {
    Markup rows;
    double top = 0;
    const std::size_t end = std::min(sweeps.size(), next + kJointsPerFigure);
    for (; next < end; ++next)
      rows += JointRow(cell.joints[sweeps[next].joint], sweeps[next], has_worst_case, top);
    const Figure figure{
        figures.empty() ? "Joint sweeps" : "Joint sweeps, continued",
        Svg(kStripsWidth, top, rows),
        {{"a miss", kVermilion},
         {"caught", kBlue},
         {"false alarm", kSky},
         {"rightly passed", kPale}},
        "Each joint from limit to limit. A column shows the shares of the outcomes at that value, "
        "over all base poses, and even one miss fills a fifth of it. White was not visited."};
    bytes += AddMeasured(figures, {figure});
  }
  return {figures,
          LeftOut(std::ssize(After(next, sweeps)), "joint", "the log's /samples has them all")};
}

}  // namespace nearmiss::reports

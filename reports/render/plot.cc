#include "reports/render/plot.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace nearmiss {
namespace {

// Pixels around the plotted area.
constexpr double kTop = 10;
constexpr double kRight = 24;
constexpr double kBottom = 44;

constexpr double kLabelPitch = 16;
constexpr double kCharacterWidth = 7.5;

constexpr int kMostTicks = 8;
// Decades between 0 and 1 on an axis of counts.
constexpr double kZeroGap = 0.6;

constexpr int kShades = 7;
constexpr std::array<std::array<const char*, kShades>, 2> kShadesByHue = {
    {{"#b9daf0", "#8cc1e5", "#5aa3d4", "#2c83bd", "#11639c", "#0a4573", "#062a49"},
     {"#fbcf9d", "#f6ab62", "#ea842e", "#d05e08", "#a44400", "#762e00", "#481b00"}}};

int Digits(std::int64_t count) {
  return static_cast<int>(std::to_string(std::max<std::int64_t>(count, 1)).size());
}

std::string PowerOfTen(int exponent) {
  constexpr std::array kSuffixes = {"", "k", "M", "G", "T", "P", "E"};
  return fmt::format("1{}{}", std::string(exponent % 3, '0'), kSuffixes.at(exponent / 3));
}

double RoundStep(double range) {
  const double least = range / kMostTicks;
  const double decade = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * decade >= least) return factor * decade;
  }
  return 10 * decade;
}

double Stretch(Axis::Scale scale, double value) {
  if (scale == Axis::Scale::kLinear) return value;
  if (scale == Axis::Scale::kCounts && value < 1) return (value - 1) * kZeroGap;
  return std::log10(value);
}

}  // namespace

Axis Axis::Linear(std::string title, double low, double high) {
  Axis axis{std::move(title), low, high > low ? high : low + 1};
  const double step = RoundStep(axis.high - low);
  const double first = std::ceil(low / step);
  for (int i = 0; i <= kMostTicks && (first + i) * step <= axis.high + step / 1000; ++i) {
    const double value = (first + i) * step;
    axis.ticks.push_back({value, fmt::format("{:g}", value)});
  }
  return axis;
}

Axis Axis::Logarithmic(std::string title, double low, double high, std::string (*format)(double)) {
  const int first = static_cast<int>(std::floor(std::log10(low)));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log10(high))));
  Axis axis{std::move(title), std::pow(10.0, first), std::pow(10.0, last), Scale::kLogarithmic};
  for (int decade = first; decade <= last; decade += 1 + (last - first) / kMostTicks) {
    axis.ticks.push_back({std::pow(10.0, decade), format(std::pow(10.0, decade))});
  }
  return axis;
}

Axis Axis::Counts(std::string title, std::int64_t most) {
  const int decades = std::min(Digits(most), 18);
  Axis axis{std::move(title), 0, std::pow(10.0, decades), Scale::kCounts, {{0, "0"}}};
  for (int decade = 0; decade <= decades; ++decade) {
    axis.ticks.push_back({std::pow(10.0, decade), PowerOfTen(decade)});
  }
  return axis;
}

double Axis::Share(double value) const {
  const double start = Stretch(scale, low);
  const double share = (Stretch(scale, value) - start) / (Stretch(scale, high) - start);
  return std::isnan(share) ? 0 : std::clamp(share, 0.0, 1.0);
}

Plot::Plot(Axis x, Axis y, PlotSize size) : x_(std::move(x)), y_(std::move(y)), size_(size) {}

double Plot::X(double value) const {
  return size_.left + x_.Share(value) * (size_.width - size_.left - kRight);
}

double Plot::Y(double value) const {
  return kTop + (1 - y_.Share(value)) * (size_.height - kTop - kBottom);
}

void Plot::Line(const std::vector<PlotPoint>& points, std::string_view colour, Mark mark) {
  std::string path;
  for (const auto& [x, y] : points) path += fmt::format("{:.1f},{:.1f} ", X(x), Y(y));
  marks_ += Fill(R"(<polyline class="{}" stroke="{}" points="{}"/>)",
                 mark == Mark::kDashes ? "dashes" : "line", colour, path);
}

void Plot::Dot(PlotPoint at, std::string_view colour, std::string_view tooltip) {
  marks_ += Fill(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" fill="{}"><title>{}</title></circle>)",
                 X(at.x), Y(at.y), colour, tooltip);
}

void Plot::Rectangle(PlotPoint corner, PlotPoint opposite, std::string_view colour) {
  marks_ +=
      Fill(R"(<path class="block" d="M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}z" fill="{4}"/>)",
           X(corner.x), Y(corner.y), X(opposite.x), Y(opposite.y), colour);
}

void Plot::Rule(double x, std::string_view label) {
  const double top = kTop + kLabelPitch * rules_++;
  const bool is_beyond = x > x_.high;
  if (!is_beyond) {
    marks_ += Fill(R"(<path class="marker" d="M{:.1f} {:.1f}V{:.1f}"/>)", X(x), Y(y_.low), top);
  }
  const bool fits_right = X(x) + kCharacterWidth * static_cast<double>(label.size()) < size_.width;
  rule_labels_ +=
      SvgText(X(x) + (fits_right ? 5 : -5), top + kLabelPitch / 2, fits_right ? "start" : "end",
              fmt::format("{}{}", label, is_beyond ? " →" : ""));
}

Markup Plot::Render() const {
  const double left = X(x_.low);
  const double right = X(x_.high);
  const double bottom = Y(y_.low);
  std::string grid;
  Markup labels = Fill(R"(<g class="halo">{}</g>)", rule_labels_);
  for (const Tick& tick : x_.ticks) {
    grid += fmt::format("M{:.1f} {}V{}", X(tick.value), kTop, bottom + 4);
    labels += SvgText(X(tick.value), bottom + 14, "middle", tick.label);
  }
  for (const Tick& tick : y_.ticks) {
    grid += fmt::format("M{} {:.1f}H{}", left - 4, Y(tick.value), right);
    labels += SvgText(left - 8, Y(tick.value), "end", tick.label);
  }
  labels += SvgText((left + right) / 2, size_.height - 9, "middle", x_.title);
  labels += Fill(R"svg(<g transform="rotate(-90)">{}</g>)svg",
                 SvgText(-(kTop + bottom) / 2, 12, "middle", y_.title));
  return Svg(size_.width, size_.height,
             Fill(R"(<path class="grid" d="{}"/><path class="axes" d="M{} {}V{}H{}"/>{}{})", grid,
                  left, kTop, bottom, right, marks_, labels));
}

CountColours::CountColours(Hue hue, std::int64_t most)
    : hue_(hue), decades_(std::min(Digits(most), kShades)) {}

const char* CountColours::Of(std::int64_t count) const {
  const int decade = std::min(Digits(count), decades_) - 1;
  const int shade = decades_ > 1 ? decade * (kShades - 1) / (decades_ - 1) : kShades / 2;
  return kShadesByHue.at(static_cast<std::size_t>(hue_)).at(shade);
}

std::vector<LegendEntry> CountColours::Legend() const {
  std::vector<LegendEntry> legend;
  std::int64_t count = 1;
  for (int decade = 0; decade < decades_; ++decade, count *= 10) {
    legend.push_back({PowerOfTen(decade) + "+", Of(count)});
  }
  return legend;
}

Markup Svg(double width, double height, const Markup& marks) {
  return Fill(R"(<svg role="img" viewBox="0 0 {:.0f} {:.0f}">{}</svg>)", width, height, marks);
}

Markup SvgText(double x, double y, std::string_view anchor, std::string_view text) {
  return Fill(R"(<text x="{:.1f}" y="{:.1f}" dy=".35em" text-anchor="{}">{}</text>)", x, y, anchor,
              text);
}

}  // namespace nearmiss

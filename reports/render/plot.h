#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/render/markup.h"

// Plots as inline SVG.

namespace nearmiss {

// From Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
constexpr const char* kBlue = "#0072b2";
constexpr const char* kSky = "#56b4e9";
constexpr const char* kOrange = "#e69f00";
constexpr const char* kVermilion = "#d55e00";
constexpr const char* kInk = "#1c2530";
constexpr const char* kPale = "#e6eaee";

struct Tick {
  double value = 0;
  std::string label;
};

struct Axis {
  enum class Scale : std::uint8_t { kLinear, kLogarithmic, kCounts };

  /// With ticks at round values.
  [[nodiscard]] static Axis Linear(std::string title, double low, double high);
  /// The whole decades around [low, high], which must be positive.
  [[nodiscard]] static Axis Logarithmic(std::string title, double low, double high,
                                        std::string (*format)(double));
  /// Logarithmic from 1 up, with a place for 0 below.
  [[nodiscard]] static Axis Counts(std::string title, std::int64_t most);

  /// From 0 at `low` to 1 at `high`; values beyond them stay at the ends.
  [[nodiscard]] double Share(double value) const;

  std::string title;  ///< With its unit.
  double low = 0;
  double high = 1;
  Scale scale = Scale::kLinear;
  std::vector<Tick> ticks = {};
};

struct PlotPoint {
  double x = 0;
  double y = 0;
};

enum class Mark : std::uint8_t { kLine, kDashes, kDot, kRectangle, kRing };

struct LegendEntry {
  std::string label;
  std::string colour;
  Mark mark = Mark::kRectangle;
};

/// Sizes in pixels. The default fills half of a page's width.
struct PlotSize {
  double width = 540;
  double height = 330;
  double left = 72;  ///< Room for the y axis.
};

/// Two axes and what is drawn between them, in the axes' units.
class Plot {
 public:
  Plot(Axis x, Axis y, PlotSize size = {});

  void Line(const std::vector<PlotPoint>& points, std::string_view colour, Mark mark = Mark::kLine);
  void Dot(PlotPoint at, std::string_view colour, std::string_view tooltip = {});
  void Rectangle(PlotPoint corner, PlotPoint opposite, std::string_view colour);
  /// A labelled vertical line or, if `x` is beyond the axis, a label that points there. Each label
  /// sits below the last, so that none hides another.
  void Rule(double x, std::string_view label);

  [[nodiscard]] Markup Render() const;

 private:
  [[nodiscard]] double X(double value) const;
  [[nodiscard]] double Y(double value) const;

  Axis x_;
  Axis y_;
  PlotSize size_;
  Markup marks_;
  Markup rule_labels_;
  int rules_ = 0;
};

/// Colours for counts of 1 to 9, 10 to 99 and so on, from light to dark.
class CountColours {
 public:
  enum class Hue : std::uint8_t { kCool, kWarm };

  CountColours(Hue hue, std::int64_t most);

  [[nodiscard]] const char* Of(std::int64_t count) const;
  [[nodiscard]] std::vector<LegendEntry> Legend() const;

 private:
  Hue hue_;
  int decades_;
};

/// A drawing of one's own, in pixels.
[[nodiscard]] Markup Svg(double width, double height, const Markup& marks);
/// `anchor` is start, middle or end; `y` is the text's centre line.
[[nodiscard]] Markup SvgText(double x, double y, std::string_view anchor, std::string_view text);

}  // namespace nearmiss

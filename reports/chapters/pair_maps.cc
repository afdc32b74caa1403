#include <map>

#include "reports/chapters/chapters.h"

#include "base/stable_sort.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kMostBodies = 30;
constexpr std::size_t kLongestName = 23;

// Pixels.
constexpr double kMapWidth = 540;
constexpr double kNamesWidth = 160;
constexpr double kNumbersHeight = 16;
constexpr double kLargestCell = 30;

/// One count of every pair, as a matrix of bodies with an envelope on each side of its diagonal.
class PairMap {
 public:
  PairMap(const CellRecord& cell, const std::vector<PairStatistics>& statistics,
          bool has_worst_case, std::int64_t Counts::*count, CountColours::Hue hue)
      : cell_(cell),
        statistics_(statistics),
        has_worst_case_(has_worst_case),
        count_(count),
        places_(ChooseBodies()),
        side_(std::min(kLargestCell,
                       (kMapWidth - kNamesWidth) / static_cast<double>(places_.size()))),
        colours_(hue, Most()) {}

  [[nodiscard]] Figure Draw(const char* title, std::string_view reading) const {
    Markup marks = Labels();
    for (int pair = 0; pair < std::ssize(cell_.pairs); ++pair) {
      marks += Cell(pair, kNominal);
      if (has_worst_case_) marks += Cell(pair, kWorstCase);
    }
    std::vector<LegendEntry> legend = {{"0", kPale}};
    if (Most() > 0) std::ranges::copy(colours_.Legend(), std::back_inserter(legend));
    legend.back().label += " samples";
    legend.push_back({"excluded", kInk, Mark::kDot});
    std::string caption = fmt::format("{} Nominal is above the diagonal{}; white is no pair.",
                                      reading, has_worst_case_ ? " and the worst case below" : "");
    if (places_.size() == kMostBodies && cell_.bodies.size() > kMostBodies) {
      caption += fmt::format(" It shows the {} of {} bodies with the most.", kMostBodies,
                             FormatCount(std::ssize(cell_.bodies)));
    }
    return {title,
            Svg(kMapWidth, kNumbersHeight + side_ * static_cast<double>(places_.size()), marks),
            legend, caption};
  }

 private:
  [[nodiscard]] std::int64_t Count(int pair, Envelope envelope) const {
    return statistics_[pair].counts[envelope].*count_;
  }

  [[nodiscard]] std::int64_t Most(int pair) const {
    return std::max(Count(pair, kNominal), has_worst_case_ ? Count(pair, kWorstCase) : 0);
  }

  [[nodiscard]] std::int64_t Most() const {
    std::int64_t most = 0;
    for (int pair = 0; pair < std::ssize(cell_.pairs); ++pair) most = std::max(most, Most(pair));
    return most;
  }

  /// The row and column of each body that is shown. They keep the cell's order.
  [[nodiscard]] std::map<int, int> ChooseBodies() const {
    std::map<int, std::int64_t> totals;
    for (int pair = 0; pair < std::ssize(cell_.pairs); ++pair) {
      for (const int body : cell_.pairs[pair].bodies) totals[body] += Most(pair);
    }
    std::vector<std::pair<int, std::int64_t>> ranked(totals.begin(), totals.end());
    StableSort(ranked, std::greater(), &std::pair<int, std::int64_t>::second);
    std::map<int, int> places;
    for (const auto& [body, total] : First(kMostBodies, ranked)) places[body] = 0;
    for (int next = 0; auto& [body, place] : places) place = next++;
    return places;
  }

  [[nodiscard]] Markup Labels() const {
    Markup labels;
    for (const auto& [body, place] : places_) {
      const double middle = (place + 0.5) * side_;
      const std::string number = std::to_string(place + 1);
      labels += SvgText(kNamesWidth - 22, kNumbersHeight + middle, "end",
                        Abbreviate(cell_.bodies[body].name, kLongestName));
      labels += SvgText(kNamesWidth - 4, kNumbersHeight + middle, "end", number);
      // Two digits need some 14 pixels.
      if (side_ > 14 || place % 2 == 0) {
        labels += SvgText(kNamesWidth + middle, kNumbersHeight / 2, "middle", number);
      }
    }
    return Fill(R"(<g class="small">{}</g>)", labels);
  }

  [[nodiscard]] Markup Cell(int pair, Envelope envelope) const {
    const auto [a, b] = cell_.pairs[pair].bodies;
    if (!places_.contains(a) || !places_.contains(b)) return {};
    const auto [first, second] = std::minmax(places_.at(a), places_.at(b));
    const double x = kNamesWidth + side_ * (envelope == kNominal ? second : first);
    const double y = kNumbersHeight + side_ * (envelope == kNominal ? first : second);
    const std::int64_t count = Count(pair, envelope);
    Markup cell =
        Fill(R"(<rect x="{0:.1f}" y="{1:.1f}" width="{2:.1f}" height="{2:.1f}" fill="{3}">)"
             "<title>{4} and {5}, {6}: {7}</title></rect>",
             x, y, side_ - 1, count > 0 ? colours_.Of(count) : kPale, first + 1, second + 1,
             Label(envelope), FormatCount(count));
    if (cell_.pairs[pair].excluded) {
      cell += Fill(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.2" fill="{}" stroke="#fff"/>)",
                   x + (side_ - 1) / 2, y + (side_ - 1) / 2, kInk);
    }
    return cell;
  }

  const CellRecord& cell_;
  const std::vector<PairStatistics>& statistics_;
  bool has_worst_case_;
  std::int64_t Counts::*count_;
  std::map<int, int> places_;
  double side_;
  CountColours colours_;
};

}  // namespace

Block PairMapFigures(const CellRecord& cell, const std::vector<PairStatistics>& statistics,
                     bool has_worst_case) {
  if (cell.pairs.empty()) return Figure{"Misses by pair", {}, {}, "The cell has no pairs."};
  const PairMap misses(cell, statistics, has_worst_case, &Counts::false_negatives,
                       CountColours::Hue::kWarm);
  const PairMap alarms(cell, statistics, has_worst_case, &Counts::false_positives,
                       CountColours::Hue::kCool);
  return SideBySide{
      {misses.Draw("Misses by pair",
                   "Masked ones included. A dark row points to a model that is too small."),
       alarms.Draw("False alarms by pair", "A dark row points to a loose model or margin.")}};
}

}  // namespace nearmiss::reports

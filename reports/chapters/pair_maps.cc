#include <map>

#include "reports/chapters/chapters.h"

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
  PairMap(const PartRecord& record, std::int64_t Counts::*count, CountColours::Hue hue)
      : record_(record),
        count_(count),
        places_(ChooseBodies()),
        cell_(std::min(kLargestCell,
                       (kMapWidth - kNamesWidth) / static_cast<double>(places_.size()))),
        colours_(hue, Most()) {}

  [[nodiscard]] Figure Draw(const char* title, std::string_view reading) const {
    Markup marks = Labels();
    for (int pair = 0; pair < std::ssize(record_.cell.pairs); ++pair) {
      marks += Cell(pair, kNominal);
      if (record_.worst_case_assessed) marks += Cell(pair, kWorstCase);
    }
    std::vector<LegendEntry> legend = {{"0", kPale}};
    if (Most() > 0) std::ranges::copy(colours_.Legend(), std::back_inserter(legend));
    legend.back().label += " samples";
    legend.push_back({"excluded", kInk, Mark::kDot});
    std::string caption =
        fmt::format("{} Nominal is above the diagonal{}; white is no pair.", reading,
                    record_.worst_case_assessed ? " and the worst case below" : "");
    if (places_.size() == kMostBodies && record_.cell.bodies.size() > kMostBodies) {
      caption += fmt::format(" It shows the {} of {} bodies with the most.", kMostBodies,
                             FormatCount(std::ssize(record_.cell.bodies)));
    }
    return {title,
            Svg(kMapWidth, kNumbersHeight + cell_ * static_cast<double>(places_.size()), marks),
            legend, caption};
  }

 private:
  [[nodiscard]] std::int64_t Count(int pair, Envelope envelope) const {
    return record_.statistics.pairs[pair].counts[envelope].*count_;
  }

  [[nodiscard]] std::int64_t Most(int pair) const {
    return std::max(Count(pair, kNominal),
                    record_.worst_case_assessed ? Count(pair, kWorstCase) : 0);
  }

  [[nodiscard]] std::int64_t Most() const {
    std::int64_t most = 0;
    for (int pair = 0; pair < std::ssize(record_.cell.pairs); ++pair)
      most = std::max(most, Most(pair));
    return most;
  }

  /// The row and column of each body that is shown. They keep the cell's order.
  [[nodiscard]] std::map<int, int> ChooseBodies() const {
    std::map<int, std::int64_t> totals;
    for (int pair = 0; pair < std::ssize(record_.cell.pairs); ++pair) {
      for (const int body : record_.cell.pairs[pair].bodies) totals[body] += Most(pair);
    }
    std::vector<std::pair<int, std::int64_t>> ranked(totals.begin(), totals.end());
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<int, std::int64_t>::second);
    std::map<int, int> places;
    for (const auto& [body, total] : First(kMostBodies, ranked)) places[body] = 0;
    for (int next = 0; auto& [body, place] : places) place = next++;
    return places;
  }

  [[nodiscard]] Markup Labels() const {
    Markup labels;
    for (const auto& [body, place] : places_) {
      const double middle = (place + 0.5) * cell_;
      const std::string number = std::to_string(place + 1);
      labels += SvgText(kNamesWidth - 22, kNumbersHeight + middle, "end",
                        Abbreviate(record_.cell.bodies[body].name, kLongestName));
      labels += SvgText(kNamesWidth - 4, kNumbersHeight + middle, "end", number);
      // Two digits need some 14 pixels.
      if (cell_ > 14 || place % 2 == 0) {
        labels += SvgText(kNamesWidth + middle, kNumbersHeight / 2, "middle", number);
      }
    }
    return Fill(R"(<g class="small">{}</g>)", labels);
  }

  [[nodiscard]] Markup Cell(int pair, Envelope envelope) const {
    const auto [a, b] = record_.cell.pairs[pair].bodies;
    if (!places_.contains(a) || !places_.contains(b)) return {};
    const auto [first, second] = std::minmax(places_.at(a), places_.at(b));
    const double x = kNamesWidth + cell_ * (envelope == kNominal ? second : first);
    const double y = kNumbersHeight + cell_ * (envelope == kNominal ? first : second);
    const std::int64_t count = Count(pair, envelope);
    Markup cell =
        Fill(R"(<rect x="{0:.1f}" y="{1:.1f}" width="{2:.1f}" height="{2:.1f}" fill="{3}">)"
             "<title>{4} and {5}, {6}: {7}</title></rect>",
             x, y, cell_ - 1, count > 0 ? colours_.Of(count) : kPale, first + 1, second + 1,
             Label(envelope), FormatCount(count));
    if (record_.cell.pairs[pair].excluded) {
      cell += Fill(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.2" fill="{}" stroke="#fff"/>)",
                   x + (cell_ - 1) / 2, y + (cell_ - 1) / 2, kInk);
    }
    return cell;
  }

  const PartRecord& record_;
  std::int64_t Counts::*count_;
  std::map<int, int> places_;
  double cell_;
  CountColours colours_;
};

}  // namespace

Block PairMapFigures(const PartRecord& record) {
  if (record.cell.pairs.empty()) return Figure{"Misses by pair", {}, {}, "The cell has no pairs."};
  const PairMap misses(record, &Counts::false_negatives, CountColours::Hue::kWarm);
  const PairMap alarms(record, &Counts::false_positives, CountColours::Hue::kCool);
  return SideBySide{
      {misses.Draw("Misses by pair",
                   "Masked ones included. A dark row points to a model that is too small."),
       alarms.Draw("False alarms by pair", "A dark row points to a loose model or margin.")}};
}

}  // namespace nearmiss::reports

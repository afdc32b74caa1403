#include <numbers>
#include <numeric>

#include "base/transformed.h"
#include "samplers/closed_chain.h"
#include "samplers/contact_sampler.h"

namespace nearmiss {
namespace {

struct CornersSettings {
  std::int64_t count = 50'000;  ///< Oracle queries.
  int intervals = 16;           ///< Of each joint's range, to be covered two joints at a time.
};

// Of each unit's queries. The rest go to contacts.
constexpr std::int64_t kStopRows = 250;
constexpr std::int64_t kIntervalRows = 125;
// Quarter turns either way from the middle of a range. Further ones repeat the same poses.
constexpr double kMostQuarters = 6;
// Radians or metres. A multiple this near a limit is that limit, rounded differently.
constexpr double kSameValue = 1e-9;
// Keeps the arrays' random streams apart from the units'.
constexpr std::uint64_t kFirstArrayItem = std::uint64_t{1} << 62U;

/// Both limits, and the multiples of 90° between; for a sliding joint, zero.
std::vector<double> StopsOf(const Joint& joint) {
  std::vector<double> stops = {joint.lower};
  const double quarter = joint.motion == Motion::kTurns ? std::numbers::pi / 2 : 0;
  const double middle = quarter > 0 ? std::round((joint.lower + joint.upper) / 2 / quarter) : 0;
  for (int i = 0; i <= 2 * kMostQuarters; ++i) {
    const double value = (middle - kMostQuarters + i) * quarter + 0.0;
    if (value > stops.back() + kSameValue && value < joint.upper - kSameValue)
      stops.push_back(value);
  }
  if (joint.upper > joint.lower) stops.push_back(joint.upper);
  return stops;
}

/// Bose's orthogonal array: for a prime p, row (a, b) has a + j b (mod p) in column j, so that any
/// two columns show every two levels in p² rows. Each further p² rows relabel the levels.
class PairwiseArray {
 public:
  explicit PairwiseArray(std::vector<int> levels) : levels_(std::move(levels)) {
    prime_ = std::max({2, static_cast<int>(levels_.size()), std::ranges::max(levels_)});
    for (int divisor = 2; divisor * divisor <= prime_; ++divisor) {
      if (prime_ % divisor != 0) continue;
      ++prime_;
      divisor = 1;
    }
  }

  [[nodiscard]] std::int64_t rows() const { return std::int64_t{prime_} * prime_; }

  /// Calls `visit(levels)` for each row. `stream_of(round)` gives that round's labels.
  template <class StreamOf, class Visit>
  void ForRows(std::int64_t first, std::int64_t count, StreamOf stream_of, Visit visit) const {
    std::vector<std::vector<int>> labels(levels_.size(), std::vector<int>(prime_));
    std::vector<int> chosen(levels_.size());
    for (std::int64_t row = first; row < first + count; ++row) {
      if (row == first || row % rows() == 0) {
        RandomStream random = stream_of(row / rows());
        for (std::vector<int>& column : labels) {
          std::iota(column.begin(), column.end(), 0);
          random.Shuffle(column);
        }
      }
      const std::int64_t a = row % prime_;
      const std::int64_t b = row / prime_ % prime_;
      for (int j = 0; j < std::ssize(levels_); ++j) {
        chosen[j] = labels[j][(a + j * b) % prime_] % levels_[j];
      }
      visit(chosen);
    }
  }

 private:
  std::vector<int> levels_;
  int prime_;
};

class Corners final : public ContactSampler {
 public:
  Corners(const CornersSettings& settings, const SamplerContext& context)
      : ContactSampler(settings.count, {}, context),
        intervals_(settings.intervals),
        stops_(Transformed(cell_.joints, StopsOf)),
        stop_array_(
            Transformed(stops_, [](const JointValues& stops) -> int { return stops.size(); })),
        interval_array_(std::vector(cell_.joints.size(), intervals_)) {
    const std::int64_t units_needed = std::max((stop_array_.rows() - 1) / kStopRows + 1,
                                               (interval_array_.rows() - 1) / kIntervalRows + 1);
    if (settings.count < units_needed * kQueriesPerUnit) {
      warnings_.push_back(context.Name() +
                          " covers every two joints' values only with a count of " +
                          std::to_string(units_needed * kQueriesPerUnit) + " or more");
    }
  }

  [[nodiscard]] std::vector<std::string> warnings() const override { return warnings_; }

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    RandomStream random = StreamOf(unit);
    Approach approach(cell_, landmark_cache_, ProbeOf(sink), ShareOf(unit));
    JointValues q(cell_.joints.size());
    stop_array_.ForRows(
        unit * kStopRows, std::min(kStopRows, approach.queries_left()),
        [&](std::uint64_t round) { return StreamOf(kFirstArrayItem + 2 * round); },
        [&](const std::vector<int>& levels) {
          for (std::size_t j = 0; j < q.size(); ++j) q[j] = stops_[j][levels[j]];
          sink.Take(q, {});
        });
    interval_array_.ForRows(
        unit * kIntervalRows, std::min(kIntervalRows, approach.queries_left()),
        [&](std::uint64_t round) { return StreamOf(kFirstArrayItem + 2 * round + 1); },
        [&](const std::vector<int>& levels) {
          for (std::size_t j = 0; j < q.size(); ++j) {
            q[j] = ValueAt(cell_.joints[j], (levels[j] + random.Next()) / intervals_);
          }
          sink.Take(q, {});
        });

    PairRounds rounds(schedule_.PairsOf(unit), ShareOf(unit));
    while (!rounds.empty() && approach.CanGoOn()) {
      rounds.TryNext([&](int pair, int tries) {
        const std::optional<ContactBracket> bracket = approach.Follow(
            PlanDegenerate(pair, approach, ProbeOf(sink), random), EnvelopeOf(unit + tries));
        if (bracket) TakeBothSides(*bracket, sink);
        return bracket.has_value();
      });
    }
  }

 private:
  /// Either with some joints held at their stops, or with the two bodies parallel or square.
  [[nodiscard]] PreContact PlanDegenerate(int pair, Approach& approach, Probe& probe,
                                          RandomStream& random) const {
    const std::size_t kind = random.Below(4);
    const double share = kind < 2 ? 0 : random.Between(0.2, 0.9);
    std::vector<bool> held(cell_.joints.size());
    std::generate(held.begin(), held.end(), [&] { return random.Next() < share; });
    approach.steering().Lock(held);
    return ClearPreContact(approach, probe, [&] {
      JointValues drawn;
      DrawOnChain(cell_, random, drawn);
      JointValues q = drawn;
      for (std::size_t j = 0; j < q.size(); ++j) {
        if (held[j]) q[j] = stops_[j][random.Below(stops_[j].size())];
      }
      if (!approach.steering().Close(q)) q = drawn;
      Aim aim = approach.PickAim(pair, random);
      if (kind < 2) aim.alignment = kind == 0 ? Aim::Alignment::kParallel : Aim::Alignment::kSquare;
      return approach.Plan(pair, aim, std::move(q));
    });
  }

  int intervals_;
  std::vector<std::vector<double>> stops_;
  PairwiseArray stop_array_;
  PairwiseArray interval_array_;
  std::vector<std::string> warnings_;
};

SamplerFactory ReadCorners(const Setting& table, const Cell& /*cell*/) {
  auto corners = ReadCounted<CornersSettings>(table, {"intervals"});
  corners.intervals =
      static_cast<int>(table.Or("intervals", std::int64_t{corners.intervals}).Count(1, 1000));
  return FactoryOf<Corners>(corners);
}

}  // namespace

SamplerKind CornersKind() {
  return {"corners",
          {.budget = Budget::kQueries,
           .is_uniform = false,
           .is_list = false,
           .asks_checker = false,
           .takes_pairs_in_turn = false,
           .holds_tools = false,
           .if_empty = nullptr},
          ReadCorners};
}

}  // namespace nearmiss

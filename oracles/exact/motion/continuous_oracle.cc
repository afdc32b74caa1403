#include "oracles/exact/motion/continuous_oracle.h"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "base/supervision.h"
#include "oracles/exact/motion/posed_pairs.h"
#include "oracles/exact/motion/travel_bounds.h"

// Conservative advancement from both ends of an interval, after Schwarzer, Saha and Latombe, "Exact
// collision checking of robot paths", 2004. What the two ends cannot cover is halved.

namespace nearmiss::exact {
namespace {

// Of a travel bound. It covers the rounding of its sums.
constexpr double kTravelRounding = 1 + 1e-9;
constexpr int kMostPolishingSteps = 200;
// Metres. To prove a step clear at a smaller gap takes hundreds of queries, and its ends have
// already put the checker to nearly the same test.
constexpr double kGrazingRoom = 1e-4;

/// What is known of a pair at one time.
struct PairBound {
  double lower = 0;
  double deflection = 0;  ///< At least δ.
  PerEnvelope<bool> hazard{};
};

/// A pair that an interval has not yet settled.
struct OpenPair {
  int pair;
  PairBound start;
  PairBound end;
  bool grazed = false;  ///< The enclosing interval's ends were too near contact to prove anything.
  double travel = 0;
};

class MotionSearch {
 public:
  MotionSearch(const Cell& cell, PosedPairs& posed, const TravelBounds& bounds,
               const JointPath& path, const MotionQuestion& question)
      : cell_(cell),
        posed_(posed),
        bounds_(bounds),
        path_(path),
        question_(question),
        from_(std::clamp(question.from, path.times.front(), path.times.back())),
        to_(std::clamp(question.to, from_, path.times.back())),
        first_knot_(path.KnotBefore(from_)),
        joint_travels_(path.joints(), path.KnotBefore(to_) - first_knot_ + 1),
        queries_(question.judged_step > 0 ? cell.pairs.size() : 1) {
    joint_travels_.col(0).setZero();
    for (Eigen::Index i = 1; i < joint_travels_.cols(); ++i) {
      joint_travels_.col(i) = joint_travels_.col(i - 1);
      path.AddTravel(path.times[first_knot_ + i - 1], path.times[first_knot_ + i],
                     {joint_travels_.col(i).data(), path.joints()});
    }
    for (MotionTruth& truth : truths_) truth.least = question.distance_cap.value_or(kInfinity);
  }

  PerEnvelope<MotionTruth> Run() {
    const Eigen::VectorXd moved = Moved(from_, to_);
    std::vector<OpenPair> open;
    Pose(from_, to_ - from_);
    for (int pair = 0; pair < std::ssize(cell_.pairs); ++pair) {
      if (LimitOf(pair) < 0) continue;
      const double travel = bounds_.distance.col(pair).dot(moved);
      const double drift = bounds_.deflection.col(pair).dot(moved);
      const PairBound pair_bound = BoundPair(pair, (travel + drift) / 2);
      if (travel + drift > 0) open.push_back({pair, pair_bound, {}, false, travel + drift});
    }
    if (!open.empty()) {
      Pose(to_, to_ - from_);
      for (OpenPair& item : open) item.end = BoundPair(item.pair, item.travel / 2);
      Settle(from_, to_, std::move(open));
    }
    for (const Envelope envelope : kEnvelopes) Finish(envelope);
    return truths_;
  }

 private:
  /// At least how far each joint goes, there and back, between the two times.
  [[nodiscard]] Eigen::VectorXd Moved(double from, double to) const {
    Eigen::VectorXd moved = Eigen::VectorXd::Zero(joint_travels_.rows());
    const std::size_t next = path_.KnotBefore(from) + 1;
    const std::size_t last = path_.KnotBefore(to);
    if (next <= last) {
      moved = joint_travels_.col(static_cast<Eigen::Index>(last - first_knot_)) -
              joint_travels_.col(static_cast<Eigen::Index>(next - first_knot_));
      path_.AddTravel(from, path_.times[next], {moved.data(), path_.joints()});
      from = path_.times[last];
    }
    path_.AddTravel(from, to, {moved.data(), path_.joints()});
    return moved;
  }

  std::int64_t& QueriesOf(int pair) { return queries_[question_.judged_step > 0 ? pair : 0]; }

  [[nodiscard]] double LimitOf(int pair) const {
    return question_.limits.empty() ? cell_.pairs[pair].clearance : question_.limits[pair];
  }

  [[nodiscard]] bool SeeksContact(Envelope envelope, double time) const {
    return question_.envelopes[envelope] && time <= truths_[envelope].contact.value_or(kInfinity);
  }

  [[nodiscard]] bool SeeksLeast(Envelope envelope) const {
    return question_.envelopes[envelope] && question_.distance_cap.has_value();
  }

  void Pose(double time, double spacing) {
    ThrowIfCancelled();
    path_.At(time, q_);
    posed_.Pose(q_, question_.envelopes[kWorstCase]);
    time_ = time;
    spacing_ = spacing;
  }

  /// A distance above this is neither a first contact nor a new least worth having.
  [[nodiscard]] double Level(int pair, double deflection) const {
    double level = 0;
    for (const Envelope envelope : kEnvelopes) {
      const double shift = envelope == kNominal ? 0 : deflection;
      if (SeeksContact(envelope, time_)) level = std::max(level, LimitOf(pair) + shift);
      if (SeeksLeast(envelope)) {
        level = std::max(level, truths_[envelope].least - question_.tolerance / 2 + shift);
      }
    }
    return level + 2 * kMeasuringError;
  }

  /// Bounds the pair at the current pose, as cheaply as gives it `room` above the level.
  PairBound BoundPair(int index, double room) {
    const Pair& pair = cell_.pairs[index];
    double deflection = posed_.DeflectionAtMost(pair);
    const double ample = Level(index, deflection) + room;
    const double outer = posed_.OuterGap(pair, ample);
    if (outer > ample) return {outer, deflection};
    deflection = posed_.Deflection(pair);
    const double level = Level(index, deflection);
    if (outer > level + room) return {outer, deflection};
    ++QueriesOf(index);
    // A little more than `room`, so that two such ends do cover the interval between them.
    const double enough = level + 1.125 * room + 2 * kMeasuringError;
    if (std::isfinite(level)) {
      const double rough = std::max(outer, posed_.RoughGap(pair, level, enough));
      if (rough > level) return {rough, deflection};
    }
    return BoundPairExactly(index, deflection, enough);
  }

  PairBound BoundPairExactly(int index, double deflection, double enough) {
    const double limit = LimitOf(index);
    const PairAnswer answer =
        posed_.Search(cell_.pairs[index], {{limit, limit + deflection}, enough});
    for (const Envelope envelope : kEnvelopes) {
      MotionTruth& truth = truths_[envelope];
      if (answer.within[envelope] && question_.envelopes[envelope] &&
          time_ < truth.contact.value_or(kInfinity)) {
        truth.contact = time_;
        truth.contact_pair = index;
      }
      const double value = answer.distance - (envelope == kNominal ? 0 : deflection);
      if (SeeksLeast(envelope) && answer.distance < enough && value < truth.least) {
        truth.least = value;
        truth.least_time = time_;
        truth.least_pair = index;
        least_spacing_[envelope] = spacing_;
      }
    }
    return {std::max(std::min(answer.distance, enough) - kMeasuringError, 0.0), deflection,
            answer.within};
  }

  /// Whether the interval must be halved for this pair. If not, what is unproven is noted.
  bool StaysOpen(OpenPair& item, double start, double length, const Eigen::VectorXd& moved,
                 bool can_halve) {
    const double travel = kTravelRounding * bounds_.distance.col(item.pair).dot(moved);
    const double drift = kTravelRounding * bounds_.deflection.col(item.pair).dot(moved);
    item.travel = travel + drift;
    if (item.travel == 0) return false;
    const double nearest = std::max((item.start.lower + item.end.lower - travel) / 2, 0.0);
    const double limit = LimitOf(item.pair);
    const bool grazed = std::exchange(item.grazed, false);
    bool open = false;
    PerEnvelope<double> lowest{};
    PerEnvelope<bool> unproven{};
    for (const Envelope envelope : kEnvelopes) {
      const double share = envelope == kNominal ? 0 : 1;
      const MotionTruth& truth = truths_[envelope];
      lowest[envelope] =
          nearest - share * (item.start.deflection + item.end.deflection + drift) / 2;
      open |= SeeksLeast(envelope) && QueriesOf(item.pair) < question_.max_queries &&
              lowest[envelope] < truth.least - question_.tolerance;
      unproven[envelope] = SeeksContact(envelope, start) && lowest[envelope] <= limit;
      if (!unproven[envelope]) continue;
      const auto grazes = [&](double room) {
        return std::ranges::all_of(std::array{item.start, item.end}, [&](const PairBound& at) {
          return !at.hazard[envelope] && at.lower - share * at.deflection <= limit + room;
        });
      };
      const bool is_step = length <= question_.judged_step && 2 * length > question_.judged_step;
      if (is_step && item.travel > 4 * kGrazingRoom && grazes(kGrazingRoom)) continue;
      const bool grazing = grazes(2 * kMeasuringError);
      item.grazed |= grazing;
      const bool is_timed = truth.contact && *truth.contact - start <= question_.time_resolution;
      open |= !is_timed && !(grazing && grazed) && QueriesOf(item.pair) / 2 < question_.max_queries;
    }
    if (open && can_halve) return true;
    for (const Envelope envelope : kEnvelopes) {
      MotionTruth& truth = truths_[envelope];
      truth.least_bound = std::min(truth.least_bound, lowest[envelope]);
      if (unproven[envelope])
        truth.clear_until = std::min(truth.clear_until.value_or(start), start);
    }
    return false;
  }

  void Settle(double start, double end, std::vector<OpenPair> open) {
    const double middle = start + (end - start) / 2;
    const Eigen::VectorXd moved = Moved(start, end);
    std::size_t kept = 0;
    for (OpenPair& item : open) {
      if (StaysOpen(item, start, end - start, moved, start < middle && middle < end)) {
        open[kept++] = item;
      }
    }
    if (kept == 0) return;
    open.resize(kept);
    std::vector<OpenPair> later = open;
    Pose(middle, middle - start);
    for (std::size_t i = 0; i < kept; ++i) {
      open[i].end = later[i].start = BoundPair(open[i].pair, open[i].travel / 2);
    }
    // The sooner the least distance is known, the longer the steps elsewhere.
    const MotionTruth& guide = truths_[question_.envelopes[kWorstCase] ? kWorstCase : kNominal];
    if (!guide.contact && guide.least_pair != kNone && guide.least_time > middle) {
      Settle(middle, end, std::move(later));
      Settle(start, middle, std::move(open));
    } else {
      Settle(start, middle, std::move(open));
      Settle(middle, end, std::move(later));
    }
  }

  /// A compass search from the least distance found.
  void Polish(Envelope envelope) {
    const MotionTruth& truth = truths_[envelope];
    double step = least_spacing_[envelope];
    for (int i = 0; i < kMostPolishingSteps && step > question_.time_resolution; ++i) {
      const double before = truth.least;
      const double center = truth.least_time;
      for (const double time : {center - step, center + step}) {
        if (time < from_ || time > to_) continue;
        Pose(time, step);
        const double deflection = posed_.Deflection(cell_.pairs[truth.least_pair]);
        BoundPairExactly(truth.least_pair, deflection,
                         std::max(truth.least + deflection, 0.0) + kMeasuringError);
      }
      if (truth.least >= before) step /= 2;
    }
  }

  void Finish(Envelope envelope) {
    MotionTruth& truth = truths_[envelope];
    if (question_.polishes && truth.least_pair != kNone) Polish(envelope);
    if (truth.contact) {
      truth.clear_until = std::min(truth.clear_until.value_or(kInfinity), *truth.contact);
    }
    // A pair at rest is only known not to lie below the level.
    truth.least_bound = std::min(truth.least_bound, truth.least - question_.tolerance / 2);
    if (envelope == kNominal) truth.least_bound = std::max(truth.least_bound, 0.0);
  }

  const Cell& cell_;
  PosedPairs& posed_;
  const TravelBounds& bounds_;
  const JointPath& path_;
  const MotionQuestion& question_;
  double from_;
  double to_;
  std::size_t first_knot_;
  Eigen::MatrixXd joint_travels_;      ///< Since `first_knot_`, at each knot.
  std::vector<std::int64_t> queries_;  ///< For each pair, or one count for all.

  std::vector<double> q_;
  double time_ = 0;
  double spacing_ = 0;  ///< From the current pose to its neighbours.
  PerEnvelope<double> least_spacing_{};
  PerEnvelope<MotionTruth> truths_;
};

/// Checks the knots that the question covers. Returns wider ranges if they slide beyond `ranges`.
std::optional<std::vector<Joint>> RangesNeeded(const Cell& cell, const std::vector<Joint>& ranges,
                                               const JointPath& path,
                                               const MotionQuestion& question) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (path.times.empty() || path.values.size() != path.times.size() * ranges.size() ||
      (!path.bends.empty() && path.bends.size() != path.values.size() - ranges.size())) {
    throw std::invalid_argument("a path needs a knot, and one value for each joint at each");
  }
  const std::size_t first = path.KnotBefore(question.from);
  const std::size_t last = std::min(path.KnotBefore(question.to) + 1, path.times.size() - 1);
  for (std::size_t i = first; i <= last; ++i) {
    bool is_sound = is_finite(path.times[i]) && std::ranges::all_of(path.Knot(i), is_finite) &&
                    (i == 0 || path.times[i] > path.times[i - 1]);
    for (std::size_t j = 0; !path.bends.empty() && i < last && j < ranges.size(); ++j) {
      is_sound = is_sound && is_finite(path.bends[i * ranges.size() + j].Travel());
    }
    if (!is_sound) {
      throw std::invalid_argument("a path needs finite values, and times that rise");
    }
  }
  std::optional<std::vector<Joint>> wider;
  for (const Link& link : cell.links) {
    if (link.motion != Motion::kSlides) continue;
    for (std::size_t i = first; i <= last; ++i) {
      const double value = path.Knot(i)[link.joint];
      const auto [low, high] = i == last || path.bends.empty()
                                   ? std::ranges::minmax_result<double>{value, value}
                                   : std::ranges::minmax(path.Piece(i, link.joint).points);
      if (ranges[link.joint].lower <= low && high <= ranges[link.joint].upper) continue;
      if (!wider) wider = ranges;
      Joint& range = (*wider)[link.joint];
      range.lower = std::min(range.lower, low);
      range.upper = std::max(range.upper, high);
    }
  }
  return wider;
}

}  // namespace

class ContinuousOracle::Impl {
 public:
  Impl(std::shared_ptr<const ExactCell> shared, std::shared_ptr<const TravelBounds> known)
      : exact_cell(std::move(shared)),
        bounds(known ? std::move(known)
                     : std::make_shared<TravelBounds>(*exact_cell, exact_cell->cell.joints)),
        posed(*exact_cell) {}

  std::shared_ptr<const ExactCell> exact_cell;
  std::shared_ptr<const TravelBounds> bounds;
  PosedPairs posed;
};

ContinuousOracle::ContinuousOracle(std::shared_ptr<const ExactCell> exact_cell)
    : impl_(std::make_unique<Impl>(std::move(exact_cell), nullptr)) {}
ContinuousOracle::ContinuousOracle(const ContinuousOracle& other)
    : impl_(std::make_unique<Impl>(other.impl_->exact_cell, other.impl_->bounds)) {}
ContinuousOracle::~ContinuousOracle() = default;

PerEnvelope<MotionTruth> ContinuousOracle::Judge(const JointPath& path,
                                                 const MotionQuestion& question) {
  if (!question.limits.empty() && question.limits.size() != cell().pairs.size()) {
    throw std::invalid_argument("each pair needs one limit");
  }
  std::optional<TravelBounds> wider;
  if (auto ranges = RangesNeeded(cell(), impl_->bounds->ranges, path, question)) {
    wider.emplace(*impl_->exact_cell, std::move(*ranges));
  }
  return MotionSearch(cell(), impl_->posed, wider ? *wider : *impl_->bounds, path, question).Run();
}

PerEnvelope<MotionTruth> ContinuousOracle::Judge(std::span<const double> q,
                                                 const MotionQuestion& question) {
  JointPath rest;
  rest.Add(0, q);
  return Judge(rest, question);
}

std::optional<std::vector<double>> ContinuousOracle::HazardBetween(std::span<const double> from,
                                                                   std::span<const double> to,
                                                                   Envelope envelope,
                                                                   std::int64_t steps,
                                                                   std::int64_t max_queries) {
  JointPath line;
  line.Add(0, from);
  line.Add(1, to);
  const MotionQuestion question{.envelopes = {envelope == kNominal, envelope == kWorstCase},
                                .time_resolution = kInfinity,
                                .max_queries = max_queries / 2,
                                .judged_step = 1.0 / static_cast<double>(steps)};
  const std::optional<double> time = Judge(line, question)[envelope].contact;
  if (!time) return std::nullopt;
  std::vector<double> q;
  line.At(*time, q);
  return q;
}

PairTruth ContinuousOracle::Measure(std::span<const double> q, int index) {
  const Pair& pair = cell().pairs.at(index);
  impl_->posed.Pose(q, true);
  const double deflection = impl_->posed.Deflection(pair);
  const PairAnswer answer =
      impl_->posed.Search(pair, {{pair.clearance, pair.clearance + deflection}, kInfinity}, true);
  return {answer.distance, deflection, answer.within, answer.p_WA, answer.p_WB};
}

double ContinuousOracle::Travel(std::span<const double> from, std::span<const double> to) const {
  using Values = Eigen::Map<const Eigen::VectorXd>;
  const Eigen::MatrixXd& slopes = impl_->bounds->distance;
  const Eigen::VectorXd moved =
      (Values(to.data(), slopes.rows()) - Values(from.data(), slopes.rows())).cwiseAbs();
  double most = 0;
  for (Eigen::Index pair = 0; pair < slopes.cols(); ++pair) {
    most = std::max(most, slopes.col(pair).dot(moved));
  }
  return most;
}

const Cell& ContinuousOracle::cell() const { return impl_->exact_cell->cell; }

const std::shared_ptr<const ExactCell>& ContinuousOracle::shared_cell() const {
  return impl_->exact_cell;
}

std::unique_ptr<ContinuousOracle> ContinuousOracle::Rehung(Cell changed, int body) const {
  // The copy's broad phase is stale, but only the solids and reaches are used here.
  auto exact_cell = std::make_shared<ExactCell>(*impl_->exact_cell);
  exact_cell->cell = std::move(changed);
  if (!exact_cell->reaches[body])
    exact_cell->reaches[body] = std::make_shared<Reach>(*exact_cell->solids[body]);
  return std::make_unique<ContinuousOracle>(std::move(exact_cell));
}

}  // namespace nearmiss::exact

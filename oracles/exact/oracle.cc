#include "oracles/exact/oracle.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "oracles/exact/deflection.h"
#include "oracles/exact/element_distance.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/exact/interior.h"
#include "oracles/exact/pair_grid.h"
#include "oracles/exact/pose_change.h"

namespace nearmiss::exact {
namespace {

// Metres. Distances this close count as a tie, since each is only settled to a few tolerances.
constexpr double kTieBand = 5 * kDistanceTolerance;
// Metres, for balls, and for a gap that is carried to another pose. Generous, since it costs
// nothing.
constexpr double kPoseRounding = 1e-6;
// Of the two radii and the distance in question: 64 units of single roundoff, for a box that is
// stored in floats. docs/oracle.md derives it.
constexpr double kRootBoxRounding = 0x1p-18;
// A pair that is standing still is measured this many times as far as is needed, so that the
// answer outlasts a change in δ or in the least distance.
constexpr double kLookAhead = 1.5;

/// What the broad phase needs of a pair, closely packed.
struct PairLimits {
  int a;
  int b;
  double clearance;
  double deflection;      ///< Its override of δ, or 0.
  double computed_share;  ///< 0 with an override, or 1.
};

/// A pair that the broad phase could not rule out.
struct Candidate {
  double gap;  ///< A lower bound on its distance.
  int pair;
  int posed;  ///< Into the oracle's posed pairs; kNone if the pair is standing still.
};

/// A pair in this configuration, and what its grid says of it.
struct PosedPair {
  TreePair trees;
  PairHint hint;
};

/// A pair whose verdicts are known, and whose distance may yet be the least.
struct Estimate {
  double distance;  ///< An upper bound.
  double deflection;
  Candidate candidate;
};

/// A lower bound on a pair's distance, which holds until its bodies move against each other.
struct CachedBound {
  std::uint64_t pose = 0;  ///< The last at which it is known to hold.
  double gap = 0;
  bool touches = false;  ///< Found in contact, and neither body has moved at all since.
};

/// A body's ball and root box in the world, and a bound on its share of δ.
struct BodyBall {
  Eigen::Vector3d p_WCenter = Eigen::Vector3d::Zero();
  double radius = 0;
  double deflection = 0;
  Eigen::Matrix3d R_OW = Eigen::Matrix3d::Identity();  ///< O is its root box, with the same centre.
  Eigen::Array3d half_O = Eigen::Array3d::Zero();

  void Place(const BoxTree& tree, const Eigen::Isometry3d& X_WB) {
    const BoxNode& root = tree.nodes.front();
    Eigen::Matrix3d R_OB;
    for (int i = 0; i < 3; ++i) {
      half_O[i] = root.half[i][0];
      for (int k = 0; k < 3; ++k) R_OB(i, k) = root.axes[i][k][0];
    }
    R_OW = R_OB * X_WB.linear().transpose();
    p_WCenter = X_WB * tree.p_BCenter;
    radius = tree.radius;
  }

  /// Whether the other's ball is proven to be further than `limit` from this body's box.
  [[nodiscard]] bool IsBoxClearOf(const BodyBall& other, double limit) const {
    const Eigen::Array3d p_O = R_OW * (other.p_WCenter - p_WCenter);
    const double apart = limit + other.radius + kRootBoxRounding * (limit + other.radius + radius);
    return (p_O.abs() - half_O).max(0).square().sum() > apart * apart;
  }
};

/// A pair's last search.
struct Memory {
  std::uint64_t epoch = 0;
  PairMemory search;
};

/// Keeps the least value, and the first pair that ties with it.
class Least {
 public:
  void Reset(double cap) {
    value_ = expected_ = cap;
    offers_.clear();
  }

  void Offer(double value, int pair) {
    if (value > value_ + kTieBand) return;
    offers_.emplace_back(pair, value);
    value_ = std::min(value_, value);
  }

  /// Takes note that some pair's value is no greater than this.
  void Expect(double value) { expected_ = std::min(expected_, value); }

  [[nodiscard]] double value() const { return value_; }
  [[nodiscard]] double at_most() const { return std::min(value_, expected_); }

  [[nodiscard]] int FirstPair(double band) const {
    int first = kNone;
    for (const auto& [pair, value] : offers_) {
      if (value <= value_ + band && (first == kNone || pair < first)) first = pair;
    }
    return first;
  }

 private:
  double value_ = 0;
  double expected_ = 0;
  std::vector<std::pair<int, double>> offers_;
};

template <class Function>
class CallEach : public ElementVisitor {
 public:
  CallEach(double bound, Function function) : bound_(bound), function_(function) {}
  double Visit(int /*element_a*/, int element_b) override {
    function_(element_b);
    return bound_;
  }

 private:
  double bound_;
  Function function_;
};

}  // namespace

class Oracle::Impl {
 public:
  Impl(std::shared_ptr<const ExactCell> exact_cell, double distance_cap)
      : exact_cell_(std::move(exact_cell)),
        cell_(exact_cell_->cell),
        cap_(distance_cap),
        change_(cell_),
        deflection_(*exact_cell_),
        balls_(cell_.bodies.size()),
        near_(cell_.pairs.size() + 1),
        neighbours_(cell_.pairs.size()),
        cached_bounds_(cell_.pairs.size()),
        memories_(cell_.pairs.size()) {
    for (const Pair& pair : cell_.pairs) {
      limits_.push_back({pair.a, pair.b, pair.clearance, pair.deflection.value_or(0),
                         pair.deflection ? 0.0 : 1.0});
      ancestors_.push_back(
          CommonAncestor(cell_, cell_.bodies[pair.a].link, cell_.bodies[pair.b].link));
    }
  }

  const Truth& Judge(std::span<const double> q) {
    Pose(q);
    FindCandidates(cap_);
    truth_.hazards.clear();
    for (Least& least : least_) least.Reset(cap_);
    estimates_.clear();
    for (const Candidate& candidate : candidates_) JudgePair(candidate);
    std::ranges::sort(estimates_, {},
                      [](const Estimate& e) { return std::pair(e.distance, e.candidate.pair); });
    for (const Estimate& estimate : estimates_) MeasureEstimated(estimate);
    std::ranges::sort(truth_.hazards, {}, &Hazard::pair);
    for (const Envelope envelope : kEnvelopes) truth_.readings[envelope] = ReadOut(envelope);
    return truth_;
  }

  bool IsHazard(std::span<const double> q, Envelope envelope) {
    Pose(q);
    FindCandidates(0);
    return std::ranges::any_of(candidates_, [&](const Candidate& candidate) {
      const Pair& pair = cell_.pairs[candidate.pair];
      const double limit = pair.clearance + (envelope == kNominal ? 0 : deflection_.ForPair(pair));
      return candidate.gap <= limit && Ask(candidate, {{limit, limit}}).within[kNominal];
    });
  }

  PairTruth Measure(std::span<const double> q, int index) {
    Pose(q);
    const Pair& pair = cell_.pairs.at(index);
    const double deflection = deflection_.ForPair(pair);
    const PairAnswer answer =
        SearchPair(Placed(pair.a), Placed(pair.b), Trees(pair),
                   {{pair.clearance, pair.clearance + deflection}, kInfinity}, {}, true);
    return {answer.distance, deflection, answer.within, answer.p_WA, answer.p_WB};
  }

  bool IsWithin(std::span<const double> q, int index, double limit) {
    Pose(q);
    const Pair& pair = cell_.pairs.at(index);
    return limit >= 0 && SearchPair(Placed(pair.a), Placed(pair.b), Trees(pair), {{limit, limit}})
                             .within[kNominal];
  }

  void Forget() {
    ++epoch_;
    pose_ += 2;
  }

 private:
  void Pose(std::span<const double> q) {
    if (std::ranges::equal(q, change_.q()) && !X_WL_.empty()) return;
    if (q.size() != cell_.joints.size() ||
        !std::ranges::all_of(q, [](double value) { return std::isfinite(value); })) {
      throw std::invalid_argument("a configuration needs one finite value for each joint");
    }
    const bool is_first = X_WL_.empty();
    ++pose_;
    change_.Update(q);
    if (is_first) PlaceLinks(cell_, q, X_WL_);
    for (const int index : change_.movable_links()) {
      const Link& link = cell_.links[index];
      if (change_.HasMoved(index)) X_WL_[index] = PlaceLink(link, q, X_WL_[link.parent]);
    }
    deflection_.Update(q, X_WL_);
    widest_still_deflection_ = 0;
    for (const int body : exact_cell_->still_bodies) {
      widest_still_deflection_ = std::max(widest_still_deflection_, deflection_.AtMost(body));
    }
    for (std::size_t body = 0; body < cell_.bodies.size(); ++body) {
      const Body& described = cell_.bodies[body];
      balls_[body].deflection = deflection_.AtMost(static_cast<int>(body));
      if (exact_cell_->solids[body] && (is_first || change_.HasMoved(described.link))) {
        balls_[body].Place(exact_cell_->solids[body]->tree, X_WL_[described.link]);
      }
    }
  }

  [[nodiscard]] PlacedSolid Placed(int body) const {
    return {*exact_cell_->solids[body], X_WL_[cell_.bodies[body].link]};
  }

  [[nodiscard]] TreePair Trees(const Pair& pair) const { return {Placed(pair.a), Placed(pair.b)}; }

  [[nodiscard]] double DeflectionAtMost(int index) const {
    const Pair& pair = cell_.pairs[index];
    return pair.deflection ? *pair.deflection : deflection_.AtMost(pair, ancestors_[index]);
  }

  /// Lists the pair unless its balls show that it can be neither a hazard nor below the cap. It has
  /// no branch, since none could be predicted.
  void ConsiderBalls(int index, double cap, std::size_t& count) {
    const PairLimits& pair = limits_[index];
    const BodyBall& a = balls_[pair.a];
    const BodyBall& b = balls_[pair.b];
    const double apart = std::max(cap, pair.clearance) + kPoseRounding + pair.deflection +
                         pair.computed_share * (a.deflection + b.deflection) + a.radius + b.radius;
    near_[count] = index;
    count += static_cast<std::size_t>((a.p_WCenter - b.p_WCenter).squaredNorm() <= apart * apart);
  }

  /// The same with its boxes and its grid. What is left becomes a candidate.
  void ConsiderBoxes(int index, double cap, const PairGrid::Neighbours& neighbours) {
    const Pair& pair = cell_.pairs[index];
    const double interest = std::max(cap, pair.clearance) + kPoseRounding + DeflectionAtMost(index);
    const int carrier = change_.Carrier(cell_.bodies[pair.a].link);
    CachedBound& cached = cached_bounds_[index];
    if (cached.pose + 1 == pose_ && carrier == change_.Carrier(cell_.bodies[pair.b].link)) {
      cached.pose = pose_;
      cached.touches = cached.touches && carrier == 0;
      if (cached.gap <= interest) candidates_.push_back({cached.gap, index, kNone});
      return;
    }
    const BodyBall& a = balls_[pair.a];
    const BodyBall& b = balls_[pair.b];
    if (a.radius > b.radius ? a.IsBoxClearOf(b, interest) : b.IsBoxClearOf(a, interest)) return;
    const PairHint hint = HintOfGrid(index, neighbours, interest);
    cached = {pose_, hint.lower - kPoseRounding};
    if (hint.lower > interest) return;
    const TreePair trees = Trees(pair);
    const double gap = hint.lower > 0 ? hint.lower : RootGap(trees);
    cached.gap = gap - kPoseRounding;
    if (gap > interest) return;
    cached.touches = gap <= 0 && Interior::Overlap(*exact_cell_->interiors[pair.a],
                                                   *exact_cell_->interiors[pair.b], trees);
    candidates_.push_back(
        {cached.touches ? -kInfinity : gap, index, static_cast<int>(posed_.size())});
    posed_.push_back({trees, hint});
  }

  [[nodiscard]] PairHint HintOfGrid(int index, const PairGrid::Neighbours& neighbours,
                                    double enough) const {
    const PairGrid* const grid = exact_cell_->grids[index].get();
    if (grid == nullptr) return {};
    const PlacedSolid a = Placed(cell_.pairs[index].a);
    const PlacedSolid b = Placed(cell_.pairs[index].b);
    return grid->HintFrom(neighbours, cell_, {a, b},
                          2 * DoubleSlack(a.solid.tree, a.X_WB, b.solid.tree, b.X_WB), enough);
  }

  void FindCandidates(double cap) {
    candidates_.clear();
    posed_.clear();
    std::size_t count = 0;
    for (const int pair : exact_cell_->moving_pairs) ConsiderBalls(pair, cap, count);
    for (const ExactCell::Mover& mover : exact_cell_->movers) {
      const auto consider = [&](int still) {
        if (mover.pairs[still] != kNone) ConsiderBalls(mover.pairs[still], cap, count);
      };
      if (mover.pairs.size() <= BoxNode::kWidth) {
        for (int still = 0; still < std::ssize(mover.pairs); ++still) consider(still);
        continue;
      }
      const double bound = std::max(cap, mover.widest_clearance) +
                           std::max(mover.widest_override,
                                    deflection_.AtMost(mover.body) + widest_still_deflection_);
      CallEach visitor(bound, consider);
      Traverse({mover.ball, Placed(mover.body).X_WB, exact_cell_->still_tree, X_WL_[0]}, bound,
               visitor);
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (const auto& grid = exact_cell_->grids[near_[i]])
        neighbours_[i] = grid->Around(change_.q());
    }
    // From the last, which gives the grids' points time to arrive.
    for (std::size_t i = count; i-- > 0;) ConsiderBoxes(near_[i], cap, neighbours_[i]);
    // Nearest first, since the least distance so far bounds every later search.
    std::ranges::sort(candidates_, {}, [](const Candidate& c) { return std::pair(c.gap, c.pair); });
  }

  /// What must be known of a pair with this δ, given the least distances so far.
  [[nodiscard]] PairQuestion QuestionFor(const Pair& pair, double deflection) const {
    const double least =
        std::max(least_[kNominal].at_most(), least_[kWorstCase].at_most() + deflection);
    // With a cap of 0 and nothing to subtract, the verdict says it all.
    const bool measures = cap_ > 0 || deflection > 0;
    return {{pair.clearance, pair.clearance + deflection}, measures ? least + kTieBand : 0};
  }

  /// Gives the pair's verdicts. Its distance, which costs far more, may be left as an estimate,
  /// since a later pair often proves to be nearer.
  void JudgePair(const Candidate& candidate) {
    const Pair& pair = cell_.pairs[candidate.pair];
    const auto needed = [](const PairQuestion& question) {
      return std::max(question.thresholds[kWorstCase], question.measure_below);
    };
    const double interest =
        needed(QuestionFor(pair, DeflectionAtMost(candidate.pair) + kPoseRounding));
    if (candidate.gap > interest) return;
    const bool has_moved = candidate.posed != kNone;
    // Most pairs are too far apart for δ to matter, and that is quicker to show than δ is to find.
    if (has_moved && HasCostlyDeflection(pair) &&
        !Ask(candidate, {{0, interest}}).within[kWorstCase]) {
      return;
    }
    const double deflection = deflection_.ForPair(pair);
    PairQuestion question = QuestionFor(pair, deflection);
    if (candidate.gap > needed(question)) return;

    question.takes_estimate = has_moved;
    const PairAnswer answer = Ask(candidate, question);
    if (answer.within[kWorstCase]) {
      truth_.hazards.push_back({candidate.pair, answer.within[kNominal], deflection});
    }
    if (answer.is_estimate) {
      least_[kNominal].Expect(answer.distance + kTieBand);
      least_[kWorstCase].Expect(answer.distance + kTieBand - deflection);
      estimates_.push_back({answer.distance, deflection, candidate});
    } else if (answer.distance < question.measure_below) {
      Offer(candidate.pair, answer.distance, deflection);
    }
  }

  void MeasureEstimated(const Estimate& estimate) {
    const PairQuestion question =
        QuestionFor(cell_.pairs[estimate.candidate.pair], estimate.deflection);
    const double distance = Ask(estimate.candidate, question).distance;
    if (distance < question.measure_below)
      Offer(estimate.candidate.pair, distance, estimate.deflection);
  }

  void Offer(int pair, double distance, double deflection) {
    least_[kNominal].Offer(distance, pair);
    least_[kWorstCase].Offer(distance - deflection, pair);
  }

  [[nodiscard]] bool HasCostlyDeflection(const Pair& pair) const {
    return !pair.deflection && (exact_cell_->reaches[pair.a] || exact_cell_->reaches[pair.b]);
  }

  /// Searches the pair, starting from its grid and its last search. So a pair that a sweep does not
  /// move keeps its answer.
  PairAnswer Ask(const Candidate& candidate, PairQuestion question) {
    CachedBound& cached = cached_bounds_[candidate.pair];
    if (cached.touches) return {.within = {true, true}, .distance = 0, .learnt = {}};
    const Pair& pair = cell_.pairs[candidate.pair];
    const PlacedSolid a = Placed(pair.a);
    const PlacedSolid b = Placed(pair.b);
    const RelativePose now(a, b);
    const bool stands_still = candidate.posed == kNone;
    auto [trees, hint] = stands_still ? PosedPair{Trees(pair), {}} : posed_[candidate.posed];
    hint.lower = std::max(hint.lower, candidate.gap);
    Memory& memory = memories_[candidate.pair];
    if (memory.epoch == epoch_)
      memory.search.AddTo(hint, now, a.solid, b.solid, 2 * trees.double_slack);
    const double needed = std::max(question.measure_below, question.thresholds[kWorstCase]);
    if (stands_still && question.measure_below > 0 && hint.lower <= needed) {
      question.measure_below = kLookAhead * needed;
    }
    PairAnswer answer = SearchPair(a, b, trees, question, hint);
    answer.learnt.lower -= 2 * trees.double_slack;
    if (answer.searched || answer.distance == 0) memory = {epoch_, {now, answer.learnt}};
    cached.gap = std::max(cached.gap, std::max(hint.lower, answer.learnt.lower) - kPoseRounding);
    cached.touches = answer.distance == 0;
    return answer;
  }

  [[nodiscard]] Reading ReadOut(Envelope envelope) const {
    const Least& least = least_[envelope];
    const auto hazard = std::ranges::find_if(
        truth_.hazards, [&](const Hazard& found) { return found.In(envelope); });
    Reading reading{hazard != truth_.hazards.end(), least.value()};
    if (least.value() < cap_) {
      const bool in_contact = envelope == kNominal && least.value() == 0;
      reading.pair = least.FirstPair(in_contact ? 0 : kTieBand);
    } else if (reading.raised) {
      reading.pair = hazard->pair;
    }
    return reading;
  }

  std::shared_ptr<const ExactCell> exact_cell_;
  const Cell& cell_;
  double cap_;
  std::vector<PairLimits> limits_;
  std::vector<int> ancestors_;  ///< For each pair, the link at which its two chains meet.

  PoseChange change_;
  std::vector<Eigen::Isometry3d> X_WL_;
  DeflectionBound deflection_;
  double widest_still_deflection_ = 0;
  std::vector<BodyBall> balls_;
  std::vector<int> near_;  ///< The pairs whose balls are near, and one spare entry.
  std::vector<PairGrid::Neighbours> neighbours_;  ///< For those of them that have a grid.
  std::vector<Candidate> candidates_;
  std::vector<PosedPair> posed_;
  std::vector<Estimate> estimates_;
  PerEnvelope<Least> least_;
  Truth truth_;

  std::uint64_t epoch_ = 1;
  std::uint64_t pose_ = 1;  ///< Counts the poses, and skips one to forget.
  std::vector<CachedBound> cached_bounds_;
  std::vector<Memory> memories_;
};

std::shared_ptr<const ExactCell> MakeExactCell(Cell cell, double cylinder_tolerance) {
  return std::make_shared<ExactCell>(std::move(cell), cylinder_tolerance);
}

Oracle::Oracle(std::shared_ptr<const ExactCell> exact_cell, double distance_cap)
    : impl_(std::make_unique<Impl>(std::move(exact_cell), distance_cap)) {}
Oracle::~Oracle() = default;
Oracle::Oracle(Oracle&&) noexcept = default;
Oracle& Oracle::operator=(Oracle&&) noexcept = default;

const Truth& Oracle::Judge(std::span<const double> q) { return impl_->Judge(q); }

bool Oracle::IsHazard(std::span<const double> q, Envelope envelope) {
  return impl_->IsHazard(q, envelope);
}

PairTruth Oracle::Measure(std::span<const double> q, int pair) { return impl_->Measure(q, pair); }

bool Oracle::IsWithin(std::span<const double> q, int pair, double limit) {
  return impl_->IsWithin(q, pair, limit);
}

void Oracle::Forget() { impl_->Forget(); }

}  // namespace nearmiss::exact

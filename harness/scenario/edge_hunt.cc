#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/supervision.h"
#include "harness/scenario/checker_tests.h"
#include "model/settings/cell_notes.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/exact/oracle.h"
#include "samplers/steering.h"

// Every edge that passes and collides has one step that does. That step is a chord through the
// region in which the checker alarms, and the shortest chords only graze the contact inside it. So
// the search turns lines into tangents of the contact, and keeps those whose alarms end soonest.

namespace nearmiss {
namespace {

using JointVector = Eigen::VectorXd;
using EdgeEnds = std::vector<std::vector<double>>;

constexpr int kMostEdgeDraws = 200;
constexpr double kAimTolerance = 1e-5;  // Metres.
constexpr int kAimSteps = 30;
// Of the planner's step, so that rounding never makes two steps of one.
constexpr double kWithinStep = 1 - 1e-6;
constexpr int kMutations = 24;
constexpr int kPeelings = 3;
constexpr int kHalvings = 8;
// In steps. A chord that is longer on either side is too far from passing to lead anywhere.
constexpr double kLongestChord = 64;
constexpr double kShortestChord = 1.0 / 64;
// The checker is asked about so many poses on each side at once, up to so many times.
constexpr int kPosesOnASide = 8;
constexpr int kChordRounds = 3;

std::span<const double> ValuesOf(const JointVector& q) {
  return {q.data(), static_cast<std::size_t>(q.size())};
}

struct CheckerFailure {
  std::vector<double> q;
  std::string how;
};

/// @throws CheckerFailure
CheckerAnswers AskAbout(const std::vector<JointVector>& poses, Checker& checker) {
  ThrowIfCancelled();
  std::vector<double> values;
  for (const JointVector& q : poses) values.insert(values.end(), q.begin(), q.end());
  CheckerAnswers answers;
  checker.Check({values, static_cast<std::size_t>(poses.front().size())}, 0, answers);
  if (answers.failures().empty()) return answers;
  const auto& [row, how] = *answers.failures().begin();
  throw CheckerFailure{{poses[row].begin(), poses[row].end()}, how.substr(0, how.find('\n'))};
}

/// The truth of the pairs that the scenario aims at.
std::shared_ptr<const exact::ExactCell> AimedCell(const exact::ExactCell& truth,
                                                  const std::vector<bool>& aims) {
  std::vector<Pair> pairs;
  for (std::size_t pair = 0; pair < aims.size(); ++pair) {
    if (aims[pair]) pairs.push_back(truth.cell.pairs[pair]);
  }
  return std::make_shared<exact::ExactCell>(truth, std::move(pairs));
}

class EdgeHunter {
 public:
  EdgeHunter(const MotionCase& motion, const ScenarioCell& scenario_cell, Checker& checker)
      : scenario_(motion.scenario),
        joints_(scenario_.generator.joints),
        scenario_cell_(scenario_cell),
        checker_(checker),
        envelope_(HasDeflection(scenario_cell.cell()) && motion.number % 2 == 0 ? kWorstCase
                                                                                : kNominal),
        aimed_(AimedCell(scenario_cell.oracle().exact_cell(), scenario_.generator.aims)),
        oracle_(aimed_, 0),
        random_(motion.Random(MotionCase::Use::kPlan)) {}

  /// Empty if it has no start, and without ends if it finds no edge.
  std::optional<EdgeEnds> Run() {
    const std::optional<JointVector> start = FindContact();
    if (!start) return std::nullopt;
    Chord best{*start, Direction(*start - clear_)};
    for (const int joint : joints_) {
      if (best.Length() > 1) Try(*start, JointVector::Unit(start->size(), joint), best);
    }
    for (int i = 0; i < kMutations && best.Length() > 1; ++i) {
      const double size = kLongestChord * std::pow(kShortestChord, random_.Next());
      const JointVector turn = random_.Next() < 0.5 ? JointVector::Zero(start->size()) : Noise();
      Try(best.center + size * (Noise() + Direction(best.center - clear_)),
          best.direction + random_.Next() * turn, best);
    }
    if (best.Length() > 1) return EdgeEnds();
    Deepen(best);
    const JointVector from = best.center - best.sides[0] * best.direction;
    const JointVector to = best.center + best.sides[1] * best.direction;
    return EdgeEnds{{from.begin(), from.end()}, {to.begin(), to.end()}};
  }

 private:
  struct Chord {
    JointVector center;     ///< A hazard.
    JointVector direction;  ///< One step long.
    /// Steps back and forth to a pose without an alarm.
    std::array<double, 2> sides = {kInfinity, kInfinity};

    [[nodiscard]] double Length() const { return sides[0] + sides[1]; }
  };

  [[nodiscard]] JointVector Direction(const JointVector& move) const {
    const double length = scenario_.edges.Length(move);
    return length > 0 ? JointVector(move * (kWithinStep * scenario_.edges.step / length)) : move;
  }

  [[nodiscard]] JointVector Noise() {
    JointVector move = JointVector::Zero(clear_.size());
    for (const int joint : joints_) move[joint] = random_.Between(-1, 1);
    return Direction(move);
  }

  [[nodiscard]] JointVector Draw() {
    JointVector q =
        JointVector::Map(scenario_.waypoints[0].data(), std::ssize(scenario_.waypoints[0]));
    for (const int joint : joints_)
      q[joint] = ValueAt(scenario_cell_.cell().joints[joint], random_.Next());
    return q;
  }

  /// How many of `move` fit within the joints' limits, up to `most`.
  [[nodiscard]] double RoomAlong(const JointVector& q, const JointVector& move, double most) const {
    for (const int index : joints_) {
      const Joint& joint = scenario_cell_.cell().joints[index];
      if (joint.is_continuous) continue;
      if (q[index] < joint.lower || q[index] > joint.upper) return -1;
      if (move[index] != 0)
        most = std::min(most,
                        ((move[index] > 0 ? joint.upper : joint.lower) - q[index]) / move[index]);
    }
    return most;
  }

  [[nodiscard]] bool IsHazard(const JointVector& q) {
    return RoomAlong(q, JointVector::Zero(q.size()), 0) == 0 &&
           oracle_.IsHazard(ValuesOf(q), envelope_);
  }

  /// A pose in which a random pair meets at random points, or comes as near to that as it can.
  [[nodiscard]] std::vector<double> DrawTarget() {
    const Cell& cell = aimed_->cell;
    const auto point_of = [&](int body) -> Eigen::Vector3d {
      const auto& elements = aimed_->solids[body]->tree.elements;
      const auto& core = elements[random_.Below(elements.size())].core;
      return core[0] + random_.Next() * ((core[1] + core[2]) / 2 - core[0]);
    };
    const Pair& pair = cell.pairs[random_.Below(cell.pairs.size())];
    const Goal goal{cell.bodies[pair.a].link, cell.bodies[pair.b].link, point_of(pair.a),
                    point_of(pair.b)};
    std::vector<bool> locked(cell.joints.size(), true);
    for (const int joint : joints_) locked[joint] = false;
    Steering steering(cell);
    steering.Lock(std::move(locked));
    const JointVector start = Draw();
    std::vector<double> q(start.begin(), start.end());
    steering.Solve({&goal, 1}, q, kAimTolerance, kAimSteps);
    return q;
  }

  /// The first on the way from a pose without an alarm to a target.
  [[nodiscard]] std::optional<JointVector> FindContact() {
    std::vector<double> limits = scenario_cell_.clearances();
    for (std::size_t pair = 0; pair < limits.size(); ++pair) {
      if (!scenario_.generator.aims[pair]) limits[pair] = -1;
    }
    for (int draw = 0; draw < kMostEdgeDraws; ++draw) {
      clear_ = Draw();
      if (IsHazard(clear_) || AskAbout({clear_}, checker_).at(0, envelope_).raised) continue;
      JointPath line;
      line.Add(0, ValuesOf(clear_));
      line.Add(1, DrawTarget());
      const std::optional<double> time =
          scenario_cell_.oracle()
              .Judge(line, {.envelopes = {envelope_ == kNominal, envelope_ == kWorstCase},
                            .limits = limits,
                            .time_resolution = kShortestChord,
                            .max_queries = scenario_.max_queries / kMostEdgeDraws + 1})[envelope_]
              .contact;
      if (!time) continue;
      std::vector<double> q;
      line.At(*time, q);
      return JointVector::Map(q.data(), std::ssize(q));
    }
    return std::nullopt;
  }

  /// How many of `move` lead from a hazard to about the last one, up to `most`.
  [[nodiscard]] double DepthAlong(const JointVector& q, const JointVector& move, double most) {
    double inside = 0;
    double outside = std::min(kShortestChord, most);
    while (IsHazard(q + outside * move)) {
      if (outside == most) return most;
      inside = std::exchange(outside, std::min(2 * outside, most));
    }
    for (int i = 0; i < kHalvings; ++i) {
      const double middle = (inside + outside) / 2;
      (IsHazard(q + middle * move) ? inside : outside) = middle;
    }
    return inside;
  }

  /// Goes in turn to the middle of the contact along the direction, and out to its surface.
  void Try(JointVector center, const JointVector& move, Chord& best) {
    if (!IsHazard(center)) return;
    const JointVector direction = Direction(move);
    for (int i = 0; i < kPeelings; ++i) {
      const double back = DepthAlong(center, -direction, kLongestChord);
      const double forth = DepthAlong(center, direction, kLongestChord);
      if (i > 0 && std::max(back, forth) == kLongestChord) return;
      if (const JointVector middle = center + (forth - back) / 2 * direction; IsHazard(middle))
        center = middle;
      const JointVector out = Direction(clear_ - center);
      center +=
          DepthAlong(center, out, scenario_.edges.Length(clear_ - center) / scenario_.edges.step) *
          out;
    }
    Chord chord{center, direction};
    MeasureChord(chord, best.Length());
    if (chord.Length() < best.Length()) best = std::move(chord);
  }

  /// It gives up once the chord is seen to be no shorter than `enough`.
  void MeasureChord(Chord& chord, double enough) {
    std::array<double, 2> alarmed = {0, 0};
    for (int round = 0;
         round < kChordRounds && alarmed[0] + alarmed[1] < enough && chord.Length() > 1; ++round) {
      std::vector<double> offsets;
      std::vector<JointVector> poses;
      for (const int side : {0, 1}) {
        const JointVector move = (2 * side - 1) * chord.direction;
        const double room = RoomAlong(chord.center, move, kLongestChord);
        for (int i = 1; i <= kPosesOnASide; ++i) {
          offsets.push_back(
              round == 0 ? std::min(std::ldexp(kLongestChord, i - kPosesOnASide), room)
                         : std::lerp(alarmed[side], chord.sides[side], i / (kPosesOnASide + 1.0)));
          poses.emplace_back(chord.center + offsets.back() * move);
        }
      }
      const CheckerAnswers answers = AskAbout(poses, checker_);
      for (std::size_t i = 0; i < poses.size(); ++i) {
        const std::size_t side = i / kPosesOnASide;
        if (offsets[i] >= chord.sides[side]) continue;
        (answers.at(i, envelope_).raised ? alarmed : chord.sides)[side] = offsets[i];
      }
      if (std::isinf(chord.Length())) return;
    }
  }

  /// A deep cut shows more than a graze.
  void Deepen(Chord& best) {
    for (int i = 1; i <= kHalvings; ++i) {
      Chord deeper{best.center + std::ldexp(1, -i) * Direction(best.center - clear_),
                   best.direction};
      if (!IsHazard(deeper.center)) continue;
      MeasureChord(deeper, 1);
      if (deeper.Length() <= 1) best = std::move(deeper);
    }
  }

  const ScenarioSettings& scenario_;
  const std::vector<int>& joints_;
  const ScenarioCell& scenario_cell_;
  Checker& checker_;
  Envelope envelope_;
  std::shared_ptr<const exact::ExactCell> aimed_;
  exact::Oracle oracle_;
  RandomStream random_;
  JointVector clear_;  ///< Where the search came from.
};

/// As a motion of one second.
RunMotion JudgeEdge(const MotionCase& motion, const ScenarioCell& scenario_cell,
                    const EdgeEnds& ends) {
  RunMotion run;
  JointPath& path = run.simulated.segments.emplace_back(MotionSegment{scenario_cell, {}}).path;
  path.Add(0, ends.front());
  path.Add(1, ends.back());
  run.judged = JudgeMotion(motion, run.simulated, nullptr);
  run.judged.witness.generated = ends;
  return run;
}

/// Checks the edge as OMPL does, and keeps its contact in each envelope in which it passes.
RunMotion CheckEdge(const MotionCase& motion, const ScenarioCell& scenario_cell, Checker& checker,
                    const EdgeEnds& ends) {
  constexpr double kMostEdgeSteps = 1e6;
  RunMotion run = JudgeEdge(motion, scenario_cell, ends);
  const EdgeSettings& edges = motion.scenario.edges;
  const JointVector from = JointVector::Map(ends.front().data(), std::ssize(ends.front()));
  const JointVector to = JointVector::Map(ends.back().data(), from.size());
  const double length = edges.Length(to - from);
  const auto steps =
      static_cast<int>(std::clamp(std::ceil(length / edges.step), 1.0, kMostEdgeSteps));
  std::vector<JointVector> poses = {from, to};
  for (int i = 1; i < steps; ++i) poses.emplace_back(from + (to - from) * i / steps);
  const CheckerAnswers answers = AskAbout(poses, checker);

  MotionWitness& witness = run.judged.witness;
  witness.fault = MotionFault::kNoFault;
  witness.story = "The edge no longer both passes the checker and collides.";
  for (const Envelope envelope : {kWorstCase, kNominal}) {
    MotionOutcome& outcome = run.judged.figures.outcomes[envelope];
    for (std::size_t i = 0; i < poses.size(); ++i) {
      if (answers.at(i, envelope).raised) outcome = {};
    }
    if (outcome.undecided > 0 && witness.fault == MotionFault::kNoFault) {
      witness.fault = MotionFault::kUndecided;
      witness.story = "The edge passes the checker, and grazes a contact.";
    }
    if (!outcome.first_contact_time) continue;
    run.judged.figures.checker.emplace().unsafe_edges = 1;
    witness.fault = MotionFault::kUnsafeEdge;
    witness.pair = outcome.contact_pair;
    witness.critical_time = *outcome.first_contact_time;
    witness.story = fmt::format(
        "An edge of length {:.3g} passes the checker, but {} {}touch after {:.0f}% of it.{}",
        length, PairLabel(scenario_cell.cell(), witness.pair), envelope == kNominal ? "" : "can ",
        100 * witness.critical_time,
        std::ranges::any_of(
            ends,
            [&](const auto& q) {
              return scenario_cell.oracle().Measure(q, witness.pair).hazard[envelope];
            })
            ? " The checker misses them at an end too, so no step mends it."
            : "");
  }
  return run;
}

}  // namespace

std::optional<RunMotion> HuntEdge(const MotionCase& motion, const ScenarioCell& scenario_cell,
                                  Checker& checker, const EdgeEnds& edge) {
  try {
    const std::optional<EdgeEnds> ends =
        edge.empty() ? EdgeHunter(motion, scenario_cell, checker).Run() : edge;
    if (!ends) return std::nullopt;
    if (!ends->empty()) return CheckEdge(motion, scenario_cell, checker, *ends);
    RunMotion none;
    none.judged.figures.counts.motions = 1;
    return none;
  } catch (const CheckerFailure& failure) {
    RunMotion run = JudgeEdge(motion, scenario_cell, {failure.q, failure.q});
    run.judged.figures.outcomes = {};
    run.judged.figures.checker.emplace().failures = 1;
    run.judged.witness.fault = MotionFault::kCheckerFailed;
    run.judged.witness.story = fmt::format("At this pose, the checker {}.", failure.how);
    return run;
  }
}

}  // namespace nearmiss

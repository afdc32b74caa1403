#include <algorithm>
#include <cmath>
#include <limits>

#include "base/input_error.h"
#include "oracles/api/probe.h"
#include "samplers/closed_chain.h"
#include "samplers/random_stream.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

struct SweepSettings {
  double step = EIGEN_PI / 180;
  double linear_step = 1e-3;
  std::int64_t bases = 20;
  double resolution = 1e-6;  ///< Radians or metres between the two samples at a boundary.
  bool close_gaps = true;    ///< Whether to look for contact between two clear steps.
};

constexpr std::int64_t kStepsPerUnit = 2048;
// Of a step. A multiple this near a limit is that limit, rounded differently.
constexpr double kSameStop = 1e-9;
// Poses drawn in search of one clear and one hazardous; without both, the base is a random one.
constexpr int kMostDraws = 256;

using Pose = std::vector<double>;

/// The values that one joint visits.
class Stops {
 public:
  Stops(const Joint& joint, double step)
      : lower_(joint.lower),
        upper_(joint.upper),
        step_(step),
        first_(std::floor(lower_ / step + kSameStop) + 1) {
    const double between = std::max(0.0, std::ceil(upper_ / step - kSameStop) - first_);
    size_ = lower_ == upper_ ? 1 : 2 + static_cast<std::int64_t>(between);
  }

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] double operator[](std::int64_t i) const {
    if (i == 0) return lower_;
    return i == size_ - 1 ? upper_ : (first_ + static_cast<double>(i - 1)) * step_;
  }

 private:
  double lower_;
  double upper_;
  double step_;
  double first_;
  std::int64_t size_;
};

/// Draws two poses together, keeping their different verdicts, until no joint differs by more than
/// `resolution`. On a closed chain it moves no `locked` joint to close it, and may end sooner.
void Bisect(const Cell& cell, const std::vector<bool>& locked, Pose& clear, Pose& hazard,
            Envelope envelope, double resolution, SampleSink& sink) {
  double width = 0;
  for (std::size_t j = 0; j < clear.size(); ++j)
    width = std::max(width, std::abs(clear[j] - hazard[j]));
  Pose middle(clear.size());
  while (width > resolution) {
    std::ranges::transform(clear, hazard, middle.begin(),
                           [](double a, double b) { return (a + b) / 2; });
    if (!CloseChain(cell, middle, locked)) return;
    (sink.IsHazard(middle, envelope) ? hazard : clear) = middle;
    width /= 2;
  }
}

/// From each base pose, each joint in turn visits its lower limit, every multiple of the step, and
/// its upper limit. Where the true verdict flips between two steps, in either envelope, the sweep
/// bisects and adds a flagged sample on each side of the boundary. A contact that lies wholly
/// between two steps gets a flagged sample too. On a closed chain, the other joints follow.
class Sweep final : public Sampler {
 public:
  Sweep(const SweepSettings& settings, const SamplerContext& context)
      : settings_(settings),
        cell_(context.cell),
        context_(context),
        flexes_(HasDeflection(cell_)),
        is_in_chain_(ChainJoints(cell_)) {
    for (const Joint& joint : cell_.joints) {
      stops_.emplace_back(joint,
                          joint.motion == Motion::kSlides ? settings.linear_step : settings.step);
      steps_per_base_ += stops_.back().size();
    }
    if (settings.bases > std::numeric_limits<std::int64_t>::max() / 1024 / steps_per_base_) {
      throw InputError({context.Name()},
                       "the sweep has too many steps to count; lower its bases or widen its step");
    }
    units_per_base_ = (steps_per_base_ + kStepsPerUnit - 1) / kStepsPerUnit;
  }

  [[nodiscard]] std::int64_t units() const override { return settings_.bases * units_per_base_; }
  [[nodiscard]] std::int64_t planned_samples() const override {
    return settings_.bases * steps_per_base_;
  }

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    Pose base = Base(unit / units_per_base_, sink);
    if (!CloseChain(cell_, base)) {
      RandomStream random(context_.seed, context_.index, unit / units_per_base_);
      DrawOnChain(cell_, random, base);
    }
    std::int64_t first = unit % units_per_base_ * kStepsPerUnit;
    std::int64_t last = first + kStepsPerUnit;
    for (int joint = 0; joint < std::ssize(stops_); ++joint) {
      const std::int64_t size = stops_[joint].size();
      if (first < size && last > 0) {
        SweepJoint(base, joint, std::max<std::int64_t>(first, 0), std::min(last, size), sink);
      }
      first -= size;
      last -= size;
    }
  }

 private:
  [[nodiscard]] Pose Base(std::int64_t number, SampleSink& sink) const {
    const auto named = std::ssize(cell_.poses);
    if (number < named) return cell_.poses[number].q;
    if (number == named) return ZeroPose(cell_);
    RandomStream random(context_.seed, context_.index, number);
    Pose q;
    const std::int64_t turn = (number - named - 1) % 3;
    if (turn == 0) {
      for (const Joint& joint : cell_.joints)
        q.push_back(random.Next() < 0.5 ? joint.lower : joint.upper);
      return q;
    }
    DrawOnChain(cell_, random, q);
    return turn == 1 ? q : NearContact(q, random, sink);
  }

  /// Just clear of contact, on the way from `start` to a pose with the other verdict.
  [[nodiscard]] Pose NearContact(Pose start, RandomStream& random, SampleSink& sink) const {
    const bool starts_in_hazard = sink.IsHazard(start, kNominal);
    Pose other;
    for (int draw = 0; draw < kMostDraws; ++draw) {
      DrawOnChain(cell_, random, other);
      if (sink.IsHazard(other, kNominal) == starts_in_hazard) continue;
      if (starts_in_hazard) std::swap(start, other);
      Bisect(cell_, {}, start, other, kNominal, settings_.resolution, sink);
      break;
    }
    return start;
  }

  /// Samples each gap that holds a hazard, between the stops `low` and `high`, which are all clear.
  void CloseGaps(const Pose& base, int joint, std::int64_t low, std::int64_t high,
                 Envelope envelope, SampleSink& sink) const {
    if (high <= low || !settings_.close_gaps || sink.probe() == nullptr) return;
    if (is_in_chain_[joint]) return;  // The straight line between two steps leaves the chain.
    const Stops& stops = stops_[joint];
    Pose from = base;
    Pose to = base;
    from[joint] = stops[low];
    to[joint] = stops[high];
    const std::optional<Pose> hazard = sink.probe()->HazardBetween(from, to, envelope, high - low);
    if (!hazard) return;
    sink.Take(*hazard, {joint, true});
    std::int64_t before = low;
    while (before + 1 < high && stops[before + 1] < (*hazard)[joint]) ++before;
    CloseGaps(base, joint, low, before, envelope, sink);
    CloseGaps(base, joint, before + 1, high, envelope, sink);
  }

  void SweepJoint(const Pose& base, int joint, std::int64_t first, std::int64_t last,
                  SampleSink& sink) const {
    const Stops& stops = stops_[joint];
    std::vector<bool> locked(base.size());
    locked[joint] = true;
    // Each is closed from the base, so that it does not matter where a unit begins.
    const auto pose_at = [&](std::int64_t stop) -> std::optional<Pose> {
      Pose q = base;
      q[joint] = stops[stop];
      if (!CloseChain(cell_, q, locked)) return std::nullopt;
      return q;
    };
    std::optional<Pose> previous;
    PerEnvelope<bool> before{};
    if (first > 0) previous = pose_at(first - 1);  // The last step of the previous unit.
    if (previous)
      before = {sink.IsHazard(*previous, kNominal), sink.IsHazard(*previous, kWorstCase)};
    PerEnvelope<std::int64_t> clear_from{};
    for (const Envelope envelope : kEnvelopes) {
      clear_from[envelope] = first == 0 || before[envelope] ? first : first - 1;
    }
    for (std::int64_t i = first; i < last; ++i) {
      std::optional<Pose> q = pose_at(i);
      if (!q) {
        sink.NoteUnclosed();
        previous.reset();
        continue;
      }
      const PerEnvelope<bool> now = sink.Take(*q, {joint});
      for (const Envelope envelope : kEnvelopes) {
        if (envelope == kWorstCase && !flexes_) continue;
        if (now[envelope] || i + 1 == last) {
          CloseGaps(base, joint, clear_from[envelope], now[envelope] ? i - 1 : i, envelope, sink);
          clear_from[envelope] = i + 1;
        }
        if (!previous || now[envelope] == before[envelope]) continue;
        Pose clear = now[envelope] ? *previous : *q;
        Pose hazard = now[envelope] ? *q : *previous;
        Bisect(cell_, locked, clear, hazard, envelope, settings_.resolution, sink);
        sink.Take(clear, {joint, true});
        sink.Take(hazard, {joint, true});
      }
      before = now;
      previous = std::move(q);
    }
  }

  SweepSettings settings_;
  const Cell& cell_;
  SamplerContext context_;
  bool flexes_;
  std::vector<bool> is_in_chain_;
  std::vector<Stops> stops_;
  std::int64_t steps_per_base_ = 0;
  std::int64_t units_per_base_ = 0;
};

SamplerFactory ReadSweep(const Setting& table, const Cell& /*cell*/) {
  table.AllowOnly({"kind", "step", "linear_step", "bases", "resolution", "close_gaps"});
  SweepSettings sweep;
  sweep.step = table.Or("step", sweep.step).Step(Dimension::kAngle);
  sweep.linear_step = table.Or("linear_step", sweep.linear_step).Step(Dimension::kLength);
  sweep.resolution = table.Or("resolution", sweep.resolution).Step(Dimension::kAngle);
  sweep.bases = table.Or("bases", sweep.bases).Count(1);
  sweep.close_gaps = table.Or("close_gaps", sweep.close_gaps).Flag();
  return FactoryOf<Sweep>(sweep);
}

}  // namespace

SamplerKind SweepKind() {
  return {"sweep",
          {.budget = Budget::kSteps,
           .is_uniform = false,
           .is_list = false,
           .asks_checker = false,
           .takes_pairs_in_turn = false,
           .holds_tools = false,
           .if_empty = nullptr},
          ReadSweep};
}

}  // namespace nearmiss

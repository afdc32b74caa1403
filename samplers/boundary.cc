#include <set>

#include "samplers/contact_sampler.h"

namespace nearmiss {
namespace {

constexpr int kMostScreens = 3;
constexpr std::size_t kCrowdedOneIn = 4;
constexpr std::size_t kUnaimedOneIn = 8;

class Boundary final : public ContactSampler {
 public:
  Boundary(const BoundarySettings& settings, const Campaign& campaign, int index)
      : ContactSampler(settings.count, settings.pairs, campaign, index),
        resolution_(settings.resolution) {}

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    RandomStream random = StreamOf(unit);
    Probe& probe = ProbeOf(sink);
    std::set<int> sampled;
    Approach approach(cell_, survey_, probe, ShareOf(unit), resolution_);
    PairRounds rounds(rota_.PairsOf(unit), ShareOf(unit));
    while (!rounds.empty() && approach.CanGoOn()) {
      rounds.TryNext([&](int pair, int tries) {
        const Envelope envelope = EnvelopeOf(unit + tries);
        std::optional<Touch> touch =
            approach.Follow(PlanAlone(pair, approach, probe, random), envelope);
        if (!touch || touch->clear.empty()) return touch.has_value();
        // Some pairs never touch alone, so a share of the crowded contacts is kept too.
        if (LeaveAlone(pair, envelope, *touch, approach, probe, random) ||
            !sampled.contains(pair) || random.Below(kCrowdedOneIn) == 0) {
          TakeBothSides(*touch, sink);
          sampled.insert(pair);
        }
        return true;
      });
    }
  }

 private:
  /// A course that ends with nothing else in contact, if one is soon found.
  [[nodiscard]] Course PlanAlone(int pair, Approach& approach, Probe& probe,
                                 RandomStream& random) const {
    JointValues start;
    const auto plan = [&] {
      random.Draw(cell_.joints, start);
      return approach.Plan(pair, approach.PickAim(pair, random), start);
    };
    // Unaimed approaches meet where a real motion would; aimed ones reach the rest.
    if (random.Below(kUnaimedOneIn) == 0) {
      random.Draw(cell_.joints, start);
      return {pair, start};
    }
    Course course = BestCourse(plan);
    for (int screened = 0; screened < kMostScreens && course.arrived && approach.CanGoOn() &&
                           probe.IsHazard(course.q, kNominal);
         ++screened) {
      course = BestCourse(plan);
    }
    return course;
  }

  /// Moves the joints that do not move the pair, until no other pair is a hazard.
  static bool LeaveAlone(int pair, Envelope envelope, Touch& touch, const Approach& approach,
                         Probe& probe, RandomStream& random) {
    JointValues q = touch.clear;
    for (int screened = 0; screened < kMostScreens && approach.CanGoOn(); ++screened) {
      if (!probe.IsHazard(q, envelope)) {
        for (std::size_t j = 0; j < q.size(); ++j) {
          if (q[j] != touch.clear[j]) touch.clear[j] = touch.hazard[j] = q[j];
        }
        return true;
      }
      approach.RedrawIdleJoints(pair, q, random);
      if (q == touch.clear) break;
    }
    return false;
  }

  double resolution_;
};

}  // namespace

std::unique_ptr<Sampler> MakeBoundary(const BoundarySettings& settings, const Campaign& campaign,
                                      int index) {
  return std::make_unique<Boundary>(settings, campaign, index);
}

}  // namespace nearmiss

#include "samplers/contact_sampler.h"

namespace nearmiss {
namespace {

constexpr int kMostScreens = 5;
constexpr std::size_t kUnaimedOneIn = 8;

class Boundary final : public ContactSampler {
 public:
  Boundary(const BoundarySettings& settings, const Campaign& campaign, int index)
      : ContactSampler(settings.count, settings.pairs, campaign, index),
        resolution_(settings.resolution) {}

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    RandomStream random = StreamOf(unit);
    Approach approach(cell_, survey_, ProbeOf(sink), ShareOf(unit), resolution_);
    PairRounds rounds(rota_.PairsOf(unit), ShareOf(unit));
    while (!rounds.empty() && approach.CanGoOn()) {
      rounds.TryNext([&](int pair, int tries) {
        const std::optional<Touch> touch = approach.Follow(
            PlanAlone(pair, approach, ProbeOf(sink), random), EnvelopeOf(unit + tries));
        if (touch && !touch->clear.empty()) TakeBothSides(*touch, sink);
        return touch.has_value();
      });
    }
  }

 private:
  /// A course that ends with nothing else in contact, if one is soon found. Some pairs never touch
  /// alone, so the last is taken as it is.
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

  double resolution_;
};

}  // namespace

std::unique_ptr<Sampler> MakeBoundary(const BoundarySettings& settings, const Campaign& campaign,
                                      int index) {
  return std::make_unique<Boundary>(settings, campaign, index);
}

}  // namespace nearmiss

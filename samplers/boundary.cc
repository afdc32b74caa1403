#include "samplers/contact_sampler.h"

namespace nearmiss {
namespace {

// Poses of the other joints that are tried, to leave the pair alone in contact.
constexpr int kIdleDraws = 3;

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
        const Envelope envelope = EnvelopeOf(unit + tries);
        JointValues start;
        random.Draw(cell_.joints, start);
        // Unaimed approaches meet where a real motion would; aimed ones reach the rest.
        const Course course = random.Below(4) == 0
                                  ? Course{pair, start}
                                  : approach.Plan(pair, approach.PickAim(pair, random), start);
        std::optional<Touch> touch = approach.Follow(course, envelope);
        if (!touch) return false;
        if (touch->clear.empty()) return true;
        // Some pairs never touch alone, so a share of the crowded contacts is kept too.
        if (LeaveAlone(pair, envelope, *touch, approach, ProbeOf(sink), random) || tries < 2 ||
            random.Below(3) == 0) {
          TakeBothSides(*touch, sink);
        }
        return true;
      });
    }
  }

 private:
  /// Moves the joints that do not move the pair, until no other pair is a hazard.
  static bool LeaveAlone(int pair, Envelope envelope, Touch& touch, const Approach& approach,
                         Probe& probe, RandomStream& random) {
    JointValues q = touch.clear;
    for (int draw = 0; draw < kIdleDraws && approach.CanGoOn(); ++draw) {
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

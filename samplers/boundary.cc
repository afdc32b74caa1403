#include <set>

#include "model/io/cell_names.h"
#include "samplers/closed_chain.h"
#include "samplers/contact_sampler.h"

namespace nearmiss {
namespace {

struct BoundarySettings {
  std::int64_t count = 50'000;             ///< Oracle queries.
  double resolution = kDefaultResolution;  ///< Metres from contact, on either side.
  std::vector<int> pairs = {};             ///< Empty for all.
};

constexpr std::size_t kCrowdedOneIn = 4;
constexpr std::size_t kUnaimedOneIn = 8;

class Boundary final : public ContactSampler {
 public:
  Boundary(const BoundarySettings& settings, const SamplerContext& context)
      : ContactSampler(settings.count, settings.pairs, context), resolution_(settings.resolution) {}

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    RandomStream random = StreamOf(unit);
    Probe& probe = ProbeOf(sink);
    std::set<int> sampled;
    Approach approach(cell_, landmark_cache_, probe, ShareOf(unit), resolution_);
    PairRounds rounds(schedule_.PairsOf(unit), ShareOf(unit));
    while (!rounds.empty() && approach.CanGoOn()) {
      rounds.TryNext([&](int pair, int tries) {
        const Envelope envelope = EnvelopeOf(unit + tries);
        std::optional<ContactBracket> bracket =
            approach.Follow(PlanContact(pair, approach, probe, random), envelope);
        if (!bracket || bracket->clear.empty()) return bracket.has_value();
        // Some pairs never touch alone, so a share of the crowded contacts is kept too.
        if (LeaveAlone(pair, envelope, *bracket, approach, probe, random) ||
            !sampled.contains(pair) || random.Below(kCrowdedOneIn) == 0) {
          TakeBothSides(*bracket, sink);
          sampled.insert(pair);
        }
        return true;
      });
    }
  }

 private:
  /// Unaimed approaches meet where a real motion would; aimed ones reach the rest.
  [[nodiscard]] PreContact PlanContact(int pair, Approach& approach, Probe& probe,
                                       RandomStream& random) const {
    const auto draw = [&] {
      JointValues start;
      DrawOnChain(cell_, random, start);
      return start;
    };
    if (random.Below(kUnaimedOneIn) == 0) return {pair, draw()};
    return ClearPreContact(approach, probe, [&] {
      const Aim aim = approach.PickAim(pair, random);
      return approach.Plan(pair, aim, draw());
    });
  }

  /// Moves the joints that do not move the pair, until no other pair is a hazard.
  static bool LeaveAlone(int pair, Envelope envelope, ContactBracket& bracket,
                         const Approach& approach, Probe& probe, RandomStream& random) {
    JointValues q = bracket.clear;
    for (int screened = 0; screened < kMostScreens && approach.CanGoOn(); ++screened) {
      if (!probe.IsHazard(q, envelope)) {
        for (std::size_t j = 0; j < q.size(); ++j) {
          if (q[j] != bracket.clear[j]) bracket.clear[j] = bracket.hazard[j] = q[j];
        }
        return true;
      }
      approach.RedrawIdleJoints(pair, q, random);
      if (q == bracket.clear) break;
    }
    return false;
  }

  double resolution_;
};

// Metres. A hundred times the accuracy of the oracle's distances, by which a search steers.
constexpr double kFinestResolution = 1e-7;

SamplerFactory ReadBoundary(const Setting& table, const Cell& cell) {
  auto boundary = ReadCounted<BoundarySettings>(table, {"resolution", "bodies"});
  const Setting resolution = table.Or("resolution", boundary.resolution);
  boundary.resolution = resolution.Length();
  if (boundary.resolution < kFinestResolution) resolution.Expected("at least 0.1 um");
  if (const auto bodies = table.Find("bodies")) boundary.pairs = ReadPairPattern(*bodies, cell);
  return FactoryOf<Boundary>(boundary);
}

}  // namespace

SamplerKind BoundaryKind() {
  return {"boundary",
          {.budget = Budget::kQueries,
           .is_uniform = false,
           .is_list = false,
           .asks_checker = false,
           .takes_pairs_in_turn = true,
           .holds_tools = false,
           .if_empty = nullptr},
          ReadBoundary};
}

}  // namespace nearmiss

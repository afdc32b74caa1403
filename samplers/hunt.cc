#include "samplers/hunt.h"

#include <map>

#include "base/stable_sort.h"
#include "base/transformed.h"
#include "model/io/cell_names.h"
#include "samplers/alarm_edge.h"
#include "samplers/closed_chain.h"
#include "samplers/contact_sampler.h"

namespace nearmiss {
namespace {

struct HuntSettings {
  std::int64_t count = 100'000;  ///< Oracle queries.
  std::vector<int> pairs = {};   ///< Empty for all.
  /// If set, it hunts misses in that envelope, and no false alarms.
  std::optional<Envelope> only = {};
};

// Shares of a unit's queries. The rest go to aimed contacts.
constexpr double kSlidingShare = 0.3;
constexpr double kFalseAlarmShare = 0.05;
constexpr std::size_t kLeastSlides = 3;
constexpr std::size_t kMostSlides = 6;
// The checker is asked about this many batches of this many pre-contact poses, to find one with no
// alarm.
constexpr int kMostBatches = 6;
constexpr int kIdlePoses = 4;
constexpr int kEdgeRefinements = 2;
constexpr std::size_t kContainmentOneIn = 4;

/// A contact, and how near the checker came to missing it.
struct ScoredContact {
  int pair = kNone;
  Envelope envelope = kNominal;
  ContactBracket bracket;
  double shortfall = 0;  ///< The extra margin that it needed; negative if it had some to spare.
};

/// A (1+1) evolution strategy over aims: it moves or tilts one point, and adapts its stride.
class AimMutator {
 public:
  AimMutator(std::array<double, 2> sizes, RandomStream& random) : sizes_(sizes), random_(random) {}

  [[nodiscard]] Aim From(Aim aim) {
    if (!repeats_) {
      side_ = random_.Below(2);
      heading_ = random_.Direction();
      tilt_ = random_.Between(0, 1.5);
      shift_ = random_.Below(3) == 0 ? 0 : 1;
    }
    SurfacePoint& surface_point = side_ == 0 ? aim.a : aim.b;
    const Eigen::Vector3d along = strides_[side_] * surface_point.n_B.cross(heading_);
    surface_point = {surface_point.p_B + shift_ * sizes_[side_] * along,
                     (surface_point.n_B + tilt_ * along).normalized()};
    return aim;
  }

  /// After a gain it goes on the same way, and after a first loss it tries the opposite one.
  void Learn(bool gained) {
    if (gained) {
      strides_[side_] = std::min(strides_[side_] * 1.5, 1.0);
    } else if (repeats_) {
      strides_[side_] *= 0.7;
    } else {
      heading_ = -heading_;
    }
    repeats_ = gained || !repeats_;
  }

 private:
  std::array<double, 2> sizes_;
  RandomStream& random_;
  std::array<double, 2> strides_ = {0.3, 0.3};  // Of each body's size.
  std::size_t side_ = 0;
  Eigen::Vector3d heading_ = Eigen::Vector3d::Zero();
  double tilt_ = 0;
  double shift_ = 0;
  bool repeats_ = false;
};

/// One unit's hunt.
class Hunter {
 public:
  Hunter(const Cell& cell, const LandmarkCache& landmark_cache, SampleSink& sink,
         std::int64_t queries, double near, RandomStream random)
      : cell_(cell),
        near_(near),
        landmark_cache_(landmark_cache),
        sink_(sink),
        probe_(ProbeOf(sink)),
        checker_(probe_.checker()),
        abilities_(checker_.abilities()),
        random_(random),
        approach_(cell, landmark_cache, probe_, queries) {}

  /// Whether more than this many queries are left.
  [[nodiscard]] bool Has(double queries) const {
    return approach_.CanGoOn() && static_cast<double>(approach_.queries_left()) > queries;
  }

  /// Brings the pair into contact at a likely place; at the likeliest, if `is_greedy`.
  bool TryContact(int pair, Envelope envelope, bool is_greedy) {
    std::optional<ContactBracket> bracket =
        approach_.Follow(ChoosePreContact(pair, is_greedy), envelope);
    if (!bracket) {
      // Pairs that are close by design never touch, and the checker should see them at their
      // closest.
      if (approach_.last_measured().gap <= near_) sink_.Take(approach_.last_measured().q, {});
      return false;
    }
    const bool is_alone = !TakeBothSides(*bracket, sink_)[envelope];
    if (random_.Below(kContainmentOneIn) == 0) TryContainment(pair, bracket->hazard);
    // No margin mends an exclusion, so there is nothing to deepen.
    if (bracket->clear.empty() || cell_.pairs[pair].excluded) return true;
    ScoredContact contact{pair, envelope, std::move(*bracket)};
    contact.shortfall = ShortfallAt(contact, 0);
    if (!std::isfinite(contact.shortfall)) return true;
    ScoredContact& loosest = loosest_[envelope];
    if (is_alone && contact.shortfall < loosest.shortfall) loosest = contact;
    const auto [best, is_new] = contacts_.emplace(std::pair(pair, envelope), contact);
    if (contact.shortfall > best->second.shortfall) best->second = std::move(contact);
    return true;
  }

  /// Slides the most promising contacts towards a greater shortfall.
  void Deepen(double queries) {
    std::vector<ScoredContact> contacts =
        Transformed(contacts_, [](auto& entry) { return std::move(entry.second); });
    random_.Shuffle(contacts);  // Every miss gets a turn, however shallow.
    StableSort(contacts, {}, [](const ScoredContact& l) { return -std::min(l.shortfall, 0.0); });
    const std::size_t misses =
        std::ranges::count_if(contacts, [](const ScoredContact& l) { return l.shortfall >= 0; });
    contacts.resize(std::min(contacts.size(), std::clamp(misses, kLeastSlides, kMostSlides)));
    for (ScoredContact& contact : contacts) {
      Slide(contact, static_cast<double>(approach_.queries_left()) -
                         queries / static_cast<double>(contacts.size()));
    }
  }

  /// From the contact with the most to spare, follows the edge of the alarm to a wider true gap.
  void WidenFalseAlarm(Envelope envelope, double queries) {
    const ScoredContact& contact = loosest_[envelope];
    if (contact.pair == kNone) return;
    const double until = static_cast<double>(approach_.queries_left()) - queries;
    AimMutator mutator(approach_.SizesOf(contact.pair), random_);
    Aim aim = contact.bracket.aim;
    JointValues best = contact.bracket.clear;
    std::optional<double> distance;
    double widest = 0;
    // The checker alone may turn a try down, at no cost in queries.
    for (int tries = 0; tries < queries && Has(until); ++tries) {
      const Aim next = tries == 0 ? aim : mutator.From(aim);
      JointValues q = tries == 0 ? best : approach_.Plan(contact.pair, next, best, distance).q;
      const JointValues outward = approach_.Outward(contact.pair, next, q);
      const AlarmEdge edge =
          FindAlarmEdge(cell_, checker_, contact.pair, envelope, q, outward, kEdgeRefinements + 1);
      bool gained = false;
      if (std::isfinite(edge.warning)) {
        q = Stepped(cell_, q, outward, edge.warning);
        const PairTruth truth = probe_.Measure(q, contact.pair);
        const double gap = approach_.GapOf(contact.pair, truth, envelope);
        gained = gap > widest && TakeFalseAlarm(envelope, {contact.pair, gap, q});
        if (gained) {
          aim = approach_.AimAt(contact.pair, q, truth);
          std::tie(best, distance, widest) = std::tuple(q, truth.distance, gap);
        }
      }
      if (tries > 0) mutator.Learn(gained);
    }
  }

 private:
  /// Puts the bodies' centres together, since a checker that looks at surfaces misses one body
  /// inside another.
  void TryContainment(int pair, const JointValues& from) {
    if (approach_.queries_left() == 0) return;
    const Aim aim{{landmark_cache_.Of(cell_.pairs[pair].a).center_B},
                  {landmark_cache_.Of(cell_.pairs[pair].b).center_B},
                  Aim::Alignment::kAny};
    sink_.Take(approach_.Plan(pair, aim, from, 0).q, {});
  }

  [[nodiscard]] Aim ChooseAim(int pair, bool is_greedy) {
    Aim aim = approach_.PickAim(pair, random_);
    const auto sharpen = [&](int body, SurfacePoint& surface_point) {
      const std::vector<SurfacePoint>& protrusions = landmark_cache_.Protrusions(body, probe_);
      if (protrusions.empty() || (!is_greedy && random_.Below(3) == 0)) return;
      surface_point = is_greedy ? protrusions.front() : PickEarly(protrusions, random_);
      aim.alignment = Aim::Alignment::kFacing;
    };
    if (abilities_.uses_model) {
      sharpen(cell_.pairs[pair].a, aim.a);
      sharpen(cell_.pairs[pair].b, aim.b);
    }
    return aim;
  }

  /// Of several pre-contact poses, the one at which the checker alarms least. Another pair's alarm
  /// would mask a miss, and the pair's own, this far from contact, makes one unlikely.
  [[nodiscard]] PreContact ChoosePreContact(int pair, bool is_greedy) {
    using Demerits = std::tuple<double, int, bool>;
    PreContact best;
    Demerits least(kInfinity, 0, false);
    // Bugs in the checker's code show where the model is sound, so half the time the search is cut
    // short.
    const int batches = random_.Below(2) == 0 ? 1 : kMostBatches;
    for (int round = 0; round < batches && least != Demerits(); ++round) {
      std::vector<PreContact> pre_contacts = PlanPreContacts(pair, ChooseAim(pair, is_greedy));
      std::vector<double> batch;
      for (const PreContact& pre_contact : pre_contacts)
        batch.insert(batch.end(), pre_contact.q.begin(), pre_contact.q.end());
      checker_.Check({batch, cell_.joints.size()}, 0, answers_);
      for (std::size_t i = 0; i < pre_contacts.size(); ++i) {
        int others = 0;
        answers_.ForEachFlagged(i, kNominal,
                                [&](int flagged) { others += flagged != pair ? 1 : 0; });
        const Demerits demerits(pre_contacts[i].arrived ? 0 : pre_contacts[i].error, others,
                                WarnsOf(answers_, i, kNominal, pair, abilities_));
        if (best.pair != kNone && demerits >= least) continue;
        least = demerits;
        best = std::move(pre_contacts[i]);
      }
    }
    return best;
  }

  /// One way to the aim, with the joints that do not move the pair in a few poses.
  [[nodiscard]] std::vector<PreContact> PlanPreContacts(int pair, const Aim& aim) {
    JointValues start;
    std::vector<PreContact> pre_contacts = {BestPreContact([&] {
      DrawOnChain(cell_, random_, start);
      return approach_.Plan(pair, aim, start);
    })};
    for (int pose = 1; pose < kIdlePoses; ++pose) {
      PreContact other = pre_contacts.front();
      approach_.RedrawIdleJoints(pair, other.q, random_);
      if (other.q == pre_contacts.front().q) break;
      pre_contacts.push_back(std::move(other));
    }
    return pre_contacts;
  }

  /// From the checker's own distance or else, without one, from where its alarm starts. In that
  /// case the deepest miss on the way is the best evidence, and becomes a sample.
  [[nodiscard]] double ShortfallAt(const ScoredContact& contact, int refinements) {
    const ContactBracket& bracket = contact.bracket;
    const double distance = checker_.PairDistance(bracket.hazard, contact.pair)[contact.envelope];
    if (!std::isnan(distance)) return distance - cell_.pairs[contact.pair].margin;
    const AlarmEdge edge = FindAlarmEdge(cell_, checker_, contact.pair, contact.envelope,
                                         bracket.hazard, bracket.outward, refinements);
    if (edge.quiet < 0 && approach_.queries_left() > 0) {
      sink_.Take(Stepped(cell_, bracket.hazard, bracket.outward, edge.quiet), {});
    }
    return -edge.quiet;
  }

  void Slide(ScoredContact& contact, double until) {
    AimMutator mutator(approach_.SizesOf(contact.pair), random_);
    contact.shortfall = ShortfallAt(contact, kEdgeRefinements);
    while (Has(until)) {
      std::optional<ContactBracket> bracket = approach_.Follow(
          approach_.Plan(contact.pair, mutator.From(contact.bracket.aim), contact.bracket.clear),
          contact.envelope);
      bool gained = false;
      if (bracket && !bracket->clear.empty()) {
        ScoredContact next{contact.pair, contact.envelope, std::move(*bracket)};
        sink_.Take(next.bracket.hazard, {});
        next.shortfall = ShortfallAt(next, kEdgeRefinements);
        gained = next.shortfall > contact.shortfall;
        if (gained) contact = std::move(next);
      }
      mutator.Learn(gained);
    }
  }

  /// Takes the sample, and returns whether it is a false alarm, as wide as it was thought to be.
  bool TakeFalseAlarm(Envelope envelope, FalseAlarm alarm) {
    checker_.Check({alarm.q, alarm.q.size()}, 0, answers_);
    const Reading answer = answers_.at(0, envelope);
    if (sink_.Take(alarm.q, {})[envelope] || answer.failed || !answer.raised) return false;
    const int hunted = alarm.pair;
    if (!abilities_.flags_pairs) {  // Any pair may have raised it, so the nearest is blamed.
      const Reading nearest = probe_.Nearest(alarm.q, envelope);
      if (nearest.pair == kNone) return false;
      alarm.pair = nearest.pair;
      alarm.gap = nearest.distance - cell_.pairs[nearest.pair].clearance;
    }
    const bool is_as_thought = alarm.pair == hunted;
    probe_.NoteFalseAlarm(envelope, std::move(alarm));
    return is_as_thought;
  }

  const Cell& cell_;
  double near_;
  const LandmarkCache& landmark_cache_;
  SampleSink& sink_;
  Probe& probe_;
  Checker& checker_;
  CheckerAbilities abilities_;
  RandomStream random_;
  Approach approach_;
  CheckerAnswers answers_;
  std::map<std::pair<int, Envelope>, ScoredContact> contacts_;  // The best of each.
  PerEnvelope<ScoredContact> loosest_;
};

class Hunt final : public ContactSampler {
 public:
  Hunt(const HuntSettings& settings, const SamplerContext& context)
      : ContactSampler(settings.count, settings.pairs, context), only_(settings.only) {}

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    const auto queries = static_cast<double>(ShareOf(unit));
    Hunter hunter(cell_, landmark_cache_, sink, ShareOf(unit), context_.near, StreamOf(unit));
    PairRounds rounds(schedule_.PairsOf(unit), ShareOf(unit));
    const auto try_contacts_until = [&](double left) {
      while (!rounds.empty() && hunter.Has(left)) {
        rounds.TryNext([&](int pair, int tries) {
          return hunter.TryContact(pair, only_.value_or(EnvelopeOf(tries)), tries < 2);
        });
      }
    };
    try_contacts_until((kSlidingShare + kFalseAlarmShare) * queries);
    hunter.Deepen(kSlidingShare * queries);
    if (!only_) hunter.WidenFalseAlarm(EnvelopeOf(unit), kFalseAlarmShare * queries);
    try_contacts_until(0);
  }

 private:
  std::optional<Envelope> only_;
};

SamplerFactory ReadHunt(const Setting& table, const Cell& cell) {
  auto hunt = ReadCounted<HuntSettings>(table, {"bodies"});
  if (const auto bodies = table.Find("bodies")) hunt.pairs = ReadPairPattern(*bodies, cell);
  return FactoryOf<Hunt>(hunt);
}

}  // namespace

std::unique_ptr<Sampler> MakePairHunt(int pair, Envelope envelope, std::int64_t queries,
                                      const SamplerContext& context) {
  return std::make_unique<Hunt>(HuntSettings{queries, {pair}, envelope}, context);
}

SamplerKind HuntKind() {
  return {"hunt",
          {.budget = Budget::kQueries,
           .is_uniform = false,
           .is_list = false,
           .asks_checker = true,
           .takes_pairs_in_turn = true,
           .holds_tools = false,
           .if_empty = nullptr},
          ReadHunt};
}

}  // namespace nearmiss

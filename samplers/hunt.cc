#include "samplers/hunt.h"

#include <map>

#include "model/io/cell_names.h"
#include "model/settings/search_settings.h"
#include "samplers/alarm_edge.h"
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
// The checker is asked about this many batches of this many courses, to find a quiet one.
constexpr int kMostBatches = 6;
constexpr int kIdlePoses = 4;
constexpr int kEdgeRefinements = 2;
constexpr std::size_t kPlungeOneIn = 4;

/// A contact, and how the checker fared there.
struct Lead {
  int pair = kNone;
  Envelope envelope = kNominal;
  Touch touch;
  double shortfall = 0;  ///< The extra margin that it needed; negative if it had some to spare.
};

/// A (1+1) evolution strategy over aims: it moves or tilts one spot, and adapts its stride.
class Wander {
 public:
  Wander(double size_a, double size_b, RandomStream& random)
      : sizes_{size_a, size_b}, random_(random) {}

  [[nodiscard]] Aim From(Aim aim) {
    if (!repeats_) {
      side_ = random_.Below(2);
      heading_ = random_.Direction();
      tilt_ = random_.Between(0, 1.5);
      shift_ = random_.Below(3) == 0 ? 0 : 1;
    }
    Spot& spot = side_ == 0 ? aim.a : aim.b;
    const Eigen::Vector3d along = strides_[side_] * spot.n_B.cross(heading_);
    spot = {spot.p_B + shift_ * sizes_[side_] * along, (spot.n_B + tilt_ * along).normalized()};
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
  Hunter(const Cell& cell, const Survey& survey, SampleSink& sink, std::int64_t queries,
         double near, RandomStream random)
      : cell_(cell),
        near_(near),
        survey_(survey),
        sink_(sink),
        probe_(ProbeOf(sink)),
        checker_(probe_.checker()),
        abilities_(checker_.abilities()),
        random_(random),
        approach_(cell, survey, probe_, queries) {}

  /// Whether more than this many queries are left.
  [[nodiscard]] bool Has(double queries) const {
    return approach_.CanGoOn() && static_cast<double>(approach_.queries_left()) > queries;
  }

  /// Brings the pair into contact at a likely place; at the likeliest, if it is to be `bold`.
  bool Stalk(int pair, Envelope envelope, bool bold) {
    std::optional<Touch> touch = approach_.Follow(ChooseCourse(pair, bold), envelope);
    if (!touch) {
      // Pairs that are close by design never touch, and the checker should see them at their
      // closest.
      if (approach_.last_measured().gap <= near_) sink_.Take(approach_.last_measured().q, {});
      return false;
    }
    const bool is_alone = !TakeBothSides(*touch, sink_)[envelope];
    if (random_.Below(kPlungeOneIn) == 0) Plunge(pair, touch->hazard);
    // No margin mends an exclusion, so there is nothing to deepen.
    if (touch->clear.empty() || cell_.pairs[pair].excluded) return true;
    Lead lead{pair, envelope, std::move(*touch)};
    lead.shortfall = ShortfallAt(lead, 0);
    if (!std::isfinite(lead.shortfall)) return true;
    Lead& loosest = loosest_[envelope];
    if (is_alone && lead.shortfall < loosest.shortfall) loosest = lead;
    const auto [best, is_new] = leads_.emplace(std::pair(pair, envelope), lead);
    if (lead.shortfall > best->second.shortfall) best->second = std::move(lead);
    return true;
  }

  /// Slides the most promising contacts towards a greater shortfall.
  void Deepen(double queries) {
    std::vector<Lead> leads;
    leads.reserve(leads_.size());
    for (auto& [key, lead] : leads_) leads.push_back(std::move(lead));
    random_.Shuffle(leads);  // Every miss deserves its turn, however shallow.
    std::ranges::stable_sort(leads, {}, [](const Lead& l) { return -std::min(l.shortfall, 0.0); });
    const std::size_t misses =
        std::ranges::count_if(leads, [](const Lead& l) { return l.shortfall >= 0; });
    leads.resize(std::min(leads.size(), std::clamp(misses, kLeastSlides, kMostSlides)));
    for (Lead& lead : leads) {
      Slide(lead, static_cast<double>(approach_.queries_left()) -
                      queries / static_cast<double>(leads.size()));
    }
  }

  /// From the contact with the most to spare, follows the edge of the alarm to a wider true gap.
  void WidenFalseAlarm(Envelope envelope, double queries) {
    const Lead& lead = loosest_[envelope];
    if (lead.pair == kNone) return;
    const double until = static_cast<double>(approach_.queries_left()) - queries;
    Wander wander = WanderOn(lead.pair);
    Aim aim = lead.touch.aim;
    JointValues best = lead.touch.clear;
    std::optional<double> distance;
    double widest = 0;
    // The checker alone may turn a try down, at no cost in queries.
    for (int tries = 0; tries < queries && Has(until); ++tries) {
      const Aim next = tries == 0 ? aim : wander.From(aim);
      JointValues q = tries == 0 ? best : approach_.Plan(lead.pair, next, best, distance).q;
      const JointValues outward = approach_.Outward(lead.pair, next, q);
      const AlarmEdge edge =
          FindAlarmEdge(cell_, checker_, lead.pair, envelope, q, outward, kEdgeRefinements + 1);
      bool gained = false;
      if (std::isfinite(edge.warning)) {
        q = Stepped(cell_, q, outward, edge.warning);
        const PairTruth truth = probe_.Measure(q, lead.pair);
        const double gap = approach_.GapOf(lead.pair, truth, envelope);
        gained = gap > widest && TakeFalseAlarm(envelope, {lead.pair, gap, q});
        if (gained) {
          aim = approach_.AimAt(lead.pair, q, truth);
          std::tie(best, distance, widest) = std::tuple(q, truth.distance, gap);
        }
      }
      if (tries > 0) wander.Learn(gained);
    }
  }

 private:
  /// Puts the bodies' centres together, since a checker that looks at surfaces misses one body
  /// inside another.
  void Plunge(int pair, const JointValues& from) {
    if (approach_.queries_left() == 0) return;
    const Aim aim{{survey_.Of(cell_.pairs[pair].a).center_B},
                  {survey_.Of(cell_.pairs[pair].b).center_B},
                  Aim::Attitude::kAny};
    sink_.Take(approach_.Plan(pair, aim, from, 0).q, {});
  }

  [[nodiscard]] Aim ChooseAim(int pair, bool bold) {
    Aim aim = approach_.PickAim(pair, random_);
    const auto sharpen = [&](int body, Spot& spot) {
      const std::vector<Spot>& protrusions = survey_.Protrusions(body, probe_);
      if (protrusions.empty() || (!bold && random_.Below(3) == 0)) return;
      spot = bold ? protrusions.front() : PickEarly(protrusions, random_);
      aim.attitude = Aim::Attitude::kFacing;
    };
    if (abilities_.uses_model) {
      sharpen(cell_.pairs[pair].a, aim.a);
      sharpen(cell_.pairs[pair].b, aim.b);
    }
    return aim;
  }

  /// Of several courses, the one on which the checker has least to say. Another pair's alarm would
  /// mask a miss, and the pair's own, this far from contact, makes one unlikely.
  [[nodiscard]] Course ChooseCourse(int pair, bool bold) {
    using Demerits = std::tuple<double, int, bool>;
    Course best;
    Demerits least(kInfinity, 0, false);
    // Faults of code lie where the model is sound, so half the courses are not chosen for long.
    const int batches = random_.Below(2) == 0 ? 1 : kMostBatches;
    for (int round = 0; round < batches && least != Demerits(); ++round) {
      std::vector<Course> courses = PlanCourses(pair, ChooseAim(pair, bold));
      std::vector<double> batch;
      for (const Course& course : courses)
        batch.insert(batch.end(), course.q.begin(), course.q.end());
      checker_.Check({batch, cell_.joints.size()}, 0, answers_);
      for (std::size_t i = 0; i < courses.size(); ++i) {
        int others = 0;
        answers_.ForEachFlagged(i, kNominal,
                                [&](int flagged) { others += flagged != pair ? 1 : 0; });
        const Demerits demerits(courses[i].arrived ? 0 : courses[i].error, others,
                                WarnsOf(answers_, i, kNominal, pair, abilities_));
        if (best.pair != kNone && demerits >= least) continue;
        least = demerits;
        best = std::move(courses[i]);
      }
    }
    return best;
  }

  /// One way to the aim, with the joints that do not move the pair in a few poses.
  [[nodiscard]] std::vector<Course> PlanCourses(int pair, const Aim& aim) {
    JointValues start;
    std::vector<Course> courses = {BestCourse([&] {
      random_.Draw(cell_.joints, start);
      return approach_.Plan(pair, aim, start);
    })};
    for (int pose = 1; pose < kIdlePoses; ++pose) {
      Course other = courses.front();
      approach_.RedrawIdleJoints(pair, other.q, random_);
      if (other.q == courses.front().q) break;
      courses.push_back(std::move(other));
    }
    return courses;
  }

  /// From the checker's own distance or else, without one, from where its alarm starts. In that
  /// case the deepest miss on the way is the best evidence, and becomes a sample.
  [[nodiscard]] double ShortfallAt(const Lead& lead, int refinements) {
    const Touch& touch = lead.touch;
    const double distance = checker_.PairDistance(touch.hazard, lead.pair)[lead.envelope];
    if (!std::isnan(distance)) return distance - cell_.pairs[lead.pair].margin;
    const AlarmEdge edge = FindAlarmEdge(cell_, checker_, lead.pair, lead.envelope, touch.hazard,
                                         touch.outward, refinements);
    if (edge.quiet < 0 && approach_.queries_left() > 0) {
      sink_.Take(Stepped(cell_, touch.hazard, touch.outward, edge.quiet), {});
    }
    return -edge.quiet;
  }

  [[nodiscard]] Wander WanderOn(int pair) {
    return {survey_.Of(cell_.pairs[pair].a).size, survey_.Of(cell_.pairs[pair].b).size, random_};
  }

  void Slide(Lead& lead, double until) {
    Wander wander = WanderOn(lead.pair);
    lead.shortfall = ShortfallAt(lead, kEdgeRefinements);
    while (Has(until)) {
      std::optional<Touch> touch = approach_.Follow(
          approach_.Plan(lead.pair, wander.From(lead.touch.aim), lead.touch.clear), lead.envelope);
      bool gained = false;
      if (touch && !touch->clear.empty()) {
        Lead next{lead.pair, lead.envelope, std::move(*touch)};
        sink_.Take(next.touch.hazard, {});
        next.shortfall = ShortfallAt(next, kEdgeRefinements);
        gained = next.shortfall > lead.shortfall;
        if (gained) lead = std::move(next);
      }
      wander.Learn(gained);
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
  const Survey& survey_;
  SampleSink& sink_;
  Probe& probe_;
  Checker& checker_;
  CheckerAbilities abilities_;
  RandomStream random_;
  Approach approach_;
  CheckerAnswers answers_;
  std::map<std::pair<int, Envelope>, Lead> leads_;  // The best of each.
  PerEnvelope<Lead> loosest_;
};

class Hunt final : public ContactSampler {
 public:
  Hunt(const HuntSettings& settings, const SamplerContext& context)
      : ContactSampler(settings.count, settings.pairs, context),
        near_(context.near),
        only_(settings.only) {}

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    const auto queries = static_cast<double>(ShareOf(unit));
    Hunter hunter(cell_, survey_, sink, ShareOf(unit), near_, StreamOf(unit));
    PairRounds rounds(schedule_.PairsOf(unit), ShareOf(unit));
    const auto stalk_until = [&](double left) {
      while (!rounds.empty() && hunter.Has(left)) {
        rounds.TryNext([&](int pair, int tries) {
          return hunter.Stalk(pair, only_.value_or(EnvelopeOf(tries)), tries < 2);
        });
      }
    };
    stalk_until((kSlidingShare + kFalseAlarmShare) * queries);
    hunter.Deepen(kSlidingShare * queries);
    if (!only_) hunter.WidenFalseAlarm(EnvelopeOf(unit), kFalseAlarmShare * queries);
    stalk_until(0);
  }

 private:
  double near_;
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

#include "oracles/fit/fit_links.h"

#include <algorithm>
#include <list>
#include <map>
#include <stdexcept>
#include <utility>

#include "base/parallel.h"
#include "model/settings/cell_notes.h"
#include "oracles/fit/grow.h"
#include "oracles/fit/hybrid.h"
#include "oracles/fit/point_query.h"
#include "oracles/fit/round_fit.h"

namespace nearmiss::fit {
namespace {

// For each link, without a budget or a tolerance.
constexpr int kSpheresPerLink = 8;
constexpr int kCapsulesPerLink = 3;
// The robot will also meet things that are not in the cell. This share of configurations is taken
// to have something else within reach of some link, anywhere on it.
constexpr double kShareOfStrangers = 0.03;
constexpr int kStrangers = 700;
// Beyond a tolerance, a link gets more shapes while each saves this share of false alarms.
constexpr double kWorthAShape = 1e-3;
// Of a link. More would add time, and little information.
constexpr std::size_t kMostEdges = 5000;
// The first costs keep this weight, since they also hold for a model that is unlike the draft.
constexpr double kShareOfEarlierCosts = 0.2;
constexpr double kLeastFree = 0.03;  // Of the reach.

/// Links with one truth, which are fitted once.
struct LinkGroup {
  std::vector<int> bodies;
  double level = kInfinity;  ///< The protrusion that their pairs allow.
  std::vector<CostPoint> cost_points = {};
  std::vector<CostPoint> strangers = {};
  std::optional<SampledBody> sampled = {};
  std::optional<ProtrusionGauge> gauge = {};
  std::optional<RoundFit> rounds = {};
  std::vector<Shape> model = {};
  int most = 0;                      ///< Shapes that it may ever be given.
  std::size_t candidate = SIZE_MAX;  ///< Of `rounds`, as the budgets allow.
  LinkFit result = {};
};

/// For each list of options, each a count and a cost, the one to take so that the counts stay in
/// the budget at the least cost. Each list starts with its least count, and those fit.
std::vector<std::size_t> ShareBudget(const std::vector<std::vector<std::pair<int, double>>>& lists,
                                     int budget) {
  std::vector<std::vector<std::size_t>> taken(lists.size(), std::vector<std::size_t>(budget + 1));
  std::vector<double> least(budget + 1);
  for (std::size_t list = 0; list < lists.size(); ++list) {
    std::vector<double> next(budget + 1, kInfinity);
    for (int spent = 0; spent <= budget; ++spent) {
      for (std::size_t option = 0; option < lists[list].size(); ++option) {
        const auto [count, cost] = lists[list][option];
        if (count > spent || least[spent - count] + cost >= next[spent]) continue;
        next[spent] = least[spent - count] + cost;
        taken[list][spent] = option;
      }
    }
    least = std::move(next);
  }
  std::vector<std::size_t> chosen(lists.size());
  for (std::size_t list = lists.size(); list-- > 0;) {
    chosen[list] = taken[list][budget];
    budget -= lists[list][chosen[list]].first;
  }
  return chosen;
}

class LinkFitter {
 public:
  LinkFitter(const FitSettings& settings, const CloseApproaches& approaches, bool repair,
             Cell& cell)
      : settings_(settings), approaches_(approaches), repair_(repair), cell_(cell) {}

  std::vector<LinkFit> Run(const ReviewDrafts& review) {
    Gather();
    ParallelForEach(groups_, [&](LinkGroup& group) {
      group.sampled.emplace(TruthOf(group));
      group.gauge.emplace(TruthOf(group));
    });
    Plan();
    ParallelForEach(groups_, [&](LinkGroup& group) { Draft(group); });
    for (const auto& robot : robots_) Allot(robot.second);
    if (review && !repair_ && !settings_.tolerance && settings_.shapes != FitShapes::kHybrid)
      Revise(review);
    ParallelForEach(groups_, [&](LinkGroup& group) { Finish(group); });
    std::vector<LinkFit> results(cell_.bodies.size());
    for (const LinkGroup& group : groups_) {
      for (const int body : group.bodies) {
        cell_.bodies[body].model = group.model;
        results[body] = group.result;
      }
    }
    return results;
  }

 private:
  /// How many of a robot's links each group has.
  using Members = std::vector<std::pair<LinkGroup*, int>>;

  [[nodiscard]] const std::vector<Shape>& TruthOf(const LinkGroup& group) const {
    return cell_.bodies[group.bodies.front()].truth;
  }
  [[nodiscard]] bool IsWanted(int body) const {
    return cell_.bodies[body].fitted && cell_.bodies[body].kind == BodyKind::kLink;
  }

  void Gather() {
    std::vector<LinkGroup*> group_of(cell_.bodies.size());
    for (int index = 0; index < std::ssize(cell_.bodies); ++index) {
      if (!IsWanted(index)) continue;
      const Body& body = cell_.bodies[index];
      const std::vector<Shape> kept = repair_ ? body.model : std::vector<Shape>();
      auto group = std::ranges::find_if(groups_, [&](const LinkGroup& other) {
        return TruthOf(other) == body.truth && other.model == kept;
      });
      if (group == groups_.end()) group = groups_.emplace(groups_.end());
      group->bodies.push_back(index);
      group->model = kept;
      if (kept.empty()) group->level = -kSpareRoom;
      group_of[index] = &*group;
      Members& members = robots_[body.robot];
      auto member = std::ranges::find(members, &*group, &Members::value_type::first);
      if (member == members.end()) member = members.emplace(members.end(), &*group, 0);
      ++member->second;
    }
    for (const Pair& pair : cell_.pairs) {
      const double room =
          (pair.margin - pair.clearance) / (IsWanted(pair.a) && IsWanted(pair.b) ? 2 : 1);
      for (LinkGroup* group : {group_of[pair.a], group_of[pair.b]}) {
        if (group != nullptr && !pair.excluded) group->level = std::min(group->level, room);
      }
    }
    for (LinkGroup& group : groups_) {
      if (group.level == kInfinity) group.level = 0;
      if (group.model.empty() && group.level < -kSpareRoom) group.level -= kSpareRoom;
    }
  }

  static int LinksOf(const Members& members) {
    int links = 0;
    for (const auto& member : members) links += member.second;
    return links;
  }

  [[nodiscard]] std::optional<int> BudgetOf(const Members& members) const {
    if (settings_.budget || settings_.tolerance || settings_.shapes == FitShapes::kHybrid) {
      return settings_.budget;
    }
    return LinksOf(members) *
           (settings_.shapes == FitShapes::kSpheres ? kSpheresPerLink : kCapsulesPerLink);
  }

  void Plan() {
    std::vector<double> radii;
    double area = 0;
    for (const LinkGroup& group : groups_) {
      radii.insert(radii.end(), group.bodies.size(), group.sampled->radius());
      area += static_cast<double>(group.bodies.size()) * group.sampled->area();
    }
    reach_ = approaches_.reach > 0 ? approaches_.reach : ReachAmong(radii);
    background_density_ = kShareOfStrangers / std::max(area, 1e-12);
    for (const auto& [robot, members] : robots_) {
      const int links = LinksOf(members);
      const std::optional<int> budget = BudgetOf(members);
      if (budget && *budget < links) {
        throw std::invalid_argument("robot \"" + cell_.robots[robot] + "\" has " +
                                    std::to_string(links) + " links, and each needs a shape");
      }
      double longest = 1e-12;
      for (const auto& [group, count] : members) longest += count * group->sampled->radius();
      for (const auto& [group, count] : members) {
        // Hardly any link needs more than three times its share by length.
        const double share = std::max(group->sampled->radius() / longest, 1.0 / links);
        const int most = budget ? std::min(1 + (*budget - links) / count,
                                           2 + static_cast<int>(3 * share * *budget))
                                : kMostRounds;
        group->most = std::max(group->most, most);
      }
    }
  }

  void AddCostPoints(LinkGroup& group) const {
    const auto copies = static_cast<double>(group.bodies.size());
    for (const int body : group.bodies) {
      if (approaches_.cost_points.empty()) break;
      std::ranges::copy(approaches_.cost_points[body], std::back_inserter(group.cost_points));
    }
    const SampledBody& body = *group.sampled;
    // A few keep their distance, or a huge sphere would pass for a plane at no cost.
    for (const auto& [count, away] :
         {std::pair(kStrangers, reach_), {kStrangers / 10, reach_ + body.radius()}}) {
      const std::vector<Standoff> around = body.PointsAround(count, away);
      const double weight = background_density_ * copies * std::max(body.area(), 1e-12) * count /
                            (kStrangers * static_cast<double>(around.size()) * reach_);
      for (const auto& [p, gap] : around)
        group.strangers.push_back({p, gap, weight, weight / reach_});
    }
  }

  static std::vector<CostPoint> AllCostPoints(const LinkGroup& group) {
    std::vector<CostPoint> all = group.cost_points;
    all.insert(all.end(), group.strangers.begin(), group.strangers.end());
    return all;
  }

  /// Returns whether the group has any.
  bool AddEdges(const AlarmEdges& edges, LinkGroup& group) const {
    std::size_t count = 0;
    for (const int body : group.bodies) count += edges[body].size();
    if (count == 0) return false;
    for (CostPoint& point : group.cost_points) {
      point.linear *= kShareOfEarlierCosts;
    }
    const std::size_t stride = 1 + count / kMostEdges;
    for (const int body : group.bodies) {
      for (std::size_t i = 0; i < edges[body].size(); i += stride) {
        const double step =
            (1 - kShareOfEarlierCosts) * static_cast<double>(stride) * edges[body][i].share;
        std::vector<CostPoint> run;
        for (const auto& [p_B, radius] : edges[body][i].balls) {
          const double gap = DistanceFrom(group.sampled->solid(), p_B);
          run.push_back({.p_B = p_B,
                         .gap = gap,
                         .step = step,
                         .free = gap - radius,
                         .is_alternative = !run.empty()});
        }
        // If a ball all but touches the truth, then every model alarms.
        if (std::ranges::min(run, {}, &CostPoint::free).free > kLeastFree * reach_)
          std::ranges::copy(run, std::back_inserter(group.cost_points));
      }
    }
    return true;
  }

  /// The first cost points are where the truths pass close, but alarms come from where the models
  /// do.
  void Revise(const ReviewDrafts& review) {
    Cell drafted = cell_;
    ParallelForEach(groups_, [&](LinkGroup& group) {
      const std::vector<Shape> draft = group.rounds->Draft(group.candidate);
      for (const int body : group.bodies) drafted.bodies[body].model = draft;
    });
    const AlarmEdges edges = review(drafted, reach_);
    ParallelForEach(groups_, [&](LinkGroup& group) {
      const std::size_t drafted_candidate = std::exchange(group.candidate, SIZE_MAX);
      if (AddEdges(edges, group)) group.rounds->Reprice(AllCostPoints(group), drafted_candidate);
    });
    for (const auto& robot : robots_) Allot(robot.second);
  }

  void Draft(LinkGroup& group) const {
    if (!group.model.empty()) return;
    AddCostPoints(group);
    const bool is_ever_close = std::ranges::any_of(
        group.cost_points, [](const CostPoint& cost_point) { return cost_point.step > 0; });
    if (settings_.shapes == FitShapes::kHybrid) {
      FitSettings own = settings_;
      if (is_ever_close) own.least_gain /= 5;
      group.model = FitHybrid(TruthOf(group), *group.sampled, own);
      // A link may have several meshes, and `max_shapes` holds for them all together.
      const auto hulls = std::ranges::count_if(group.model, IsMesh);
      group.most = static_cast<int>(std::ssize(group.model) -
                                    std::max<std::ptrdiff_t>(hulls - own.max_shapes, 0));
      return;
    }
    RoundFit& fit =
        group.rounds.emplace(*group.sampled, *group.gauge, AllCostPoints(group),
                             settings_.shapes == FitShapes::kCapsules, settings_.tolerance);
    if (!settings_.tolerance) {
      while (fit.AddCandidate(group.most)) continue;
      return;
    }
    fit.RefineToTolerance(group.most, group.level);
    if (!is_ever_close) return;
    // A pair that is close by design may alarm forever within the tolerance.
    const std::size_t within = fit.candidates().size() - 1;
    const int most = std::min(group.most, fit.candidates().back().count() + 3 * kSpheresPerLink);
    while (fit.AddCandidate(most)) continue;
    const auto price = [](const RoundFit::Candidate& r) {
      return r.cost + kWorthAShape * r.count();
    };
    const auto best =
        std::ranges::min_element(std::span(fit.candidates()).subspan(within), {}, price);
    fit.DropCandidatesAfter(static_cast<std::size_t>(&*best - fit.candidates().data()));
    fit.RefineToTolerance(group.most, group.level);
  }

  void Allot(const Members& members) const {
    std::optional<int> budget = BudgetOf(members);
    if (!budget) return;
    if (settings_.shapes == FitShapes::kHybrid) {
      const auto total = [&] {
        int sum = 0;
        for (const auto& [group, count] : members) sum += count * group->most;
        return sum;
      };
      const auto most = [](const Members::value_type& member) { return member.first->most; };
      while (total() > *budget) --std::ranges::max(members, {}, most).first->most;
      return;
    }
    std::vector<std::vector<std::pair<int, double>>> lists;
    std::vector<LinkGroup*> fitted;
    int wanted = 0;
    int drafted = 0;
    for (const auto& [group, count] : members) {
      if (!group->rounds) continue;
      fitted.push_back(group);
      drafted += count;
      auto& options = lists.emplace_back();
      const double share = count / static_cast<double>(group->bodies.size());
      for (const RoundFit::Candidate& candidate : group->rounds->candidates()) {
        options.emplace_back(count * candidate.count(), share * candidate.cost);
      }
      wanted += options.back().first;
    }
    if (settings_.tolerance && wanted <= *budget) return;
    // In a repair, the links that have a model take no part, and leave their shares unused.
    if (repair_) *budget = *budget / LinksOf(members) * drafted;
    const std::vector<std::size_t> chosen = ShareBudget(lists, *budget);
    for (std::size_t i = 0; i < fitted.size(); ++i)
      fitted[i]->candidate = std::min(fitted[i]->candidate, chosen[i]);
  }

  void Finish(LinkGroup& group) const {
    if (repair_ && !cell_.bodies[group.bodies.front()].model.empty()) {
      group.result.changes = Repair(*group.sampled, *group.gauge, group.level, group.model);
    } else {
      if (group.rounds) {
        group.model = group.rounds->Finish(
            std::min(group.candidate, group.rounds->candidates().size() - 1), group.level);
      } else {
        MergeShapes(group.model, group.most, settings_);
        // Hulls enclose by construction, with a micrometre to spare. That is still proven.
        GrowToEnclose(*group.gauge, group.level < -kSpareRoom ? group.level : 0, 0, group.model);
      }
      group.result.changes = {.added = static_cast<int>(group.model.size()),
                              .protrusion = group.level < -kSpareRoom ? group.level : 0};
    }
    group.result.level = group.level;
    const std::vector<Standoff> excesses = group.sampled->Excesses(group.model);
    group.result.excess = excesses.empty() ? 0 : excesses.front().gap;
  }

  const FitSettings& settings_;
  const CloseApproaches& approaches_;
  bool repair_;
  Cell& cell_;
  std::list<LinkGroup> groups_;
  std::map<int, Members> robots_;
  double reach_ = 0;
  double background_density_ = 0;  ///< For each unit of area.
};

}  // namespace

std::vector<LinkFit> FitLinks(const FitSettings& settings, const CloseApproaches& approaches,
                              bool repair, Cell& cell, const ReviewDrafts& review) {
  return LinkFitter(settings, approaches, repair, cell).Run(review);
}

}  // namespace nearmiss::fit

#include "oracles/fit/fit_links.h"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <list>
#include <map>
#include <stdexcept>

#include "oracles/fit/grow.h"
#include "oracles/fit/hybrid.h"
#include "oracles/fit/round_fit.h"

namespace nearmiss::fit {
namespace {

// For each link, without a budget or a tolerance.
constexpr int kSpheresPerLink = 8;
constexpr int kCapsulesPerLink = 3;
constexpr int kMostAddedPerLink = 6;
// The cell is not all that the robot will meet. This share of configurations is taken to have
// something else within reach of some link, anywhere on it.
constexpr double kShareOfStrangers = 0.03;
constexpr int kStrangers = 700;
// Beyond a tolerance, a link gets more shapes while each saves this share of false alarms.
constexpr double kWorthAShape = 1e-3;

/// Links with one truth, which are fitted once.
struct Kin {
  std::vector<int> bodies;
  double level = kInfinity;  ///< The protrusion that their pairs allow.
  std::vector<Visitor> visitors = {};
  std::optional<Surroundings> surroundings = {};
  std::optional<ProtrusionGauge> gauge = {};
  std::optional<RoundFit> rounds = {};
  std::vector<Shape> model = {};
  int most = 0;                 ///< Shapes that it may ever be given.
  std::size_t rung = SIZE_MAX;  ///< Of `rounds`, as the budgets allow.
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
  LinkFitter(const FitSettings& settings, const Encounters& encounters, bool repair, Cell& cell)
      : settings_(settings), encounters_(encounters), repair_(repair), cell_(cell) {}

  std::vector<LinkFit> Run() {
    Gather();
    tbb::parallel_for_each(kins_, [&](Kin& kin) {
      kin.surroundings.emplace(TruthOf(kin));
      kin.gauge.emplace(TruthOf(kin));
    });
    Plan();
    tbb::parallel_for_each(kins_, [&](Kin& kin) { Draft(kin); });
    for (const auto& robot : robots_) Allot(robot.second);
    tbb::parallel_for_each(kins_, [&](Kin& kin) { Finish(kin); });
    std::vector<LinkFit> results(cell_.bodies.size());
    for (const Kin& kin : kins_) {
      for (const int body : kin.bodies) {
        cell_.bodies[body].model = kin.model;
        results[body] = kin.result;
      }
    }
    return results;
  }

 private:
  /// How many of a robot's links each kin has.
  using Members = std::vector<std::pair<Kin*, int>>;

  [[nodiscard]] const std::vector<Shape>& TruthOf(const Kin& kin) const {
    return cell_.bodies[kin.bodies.front()].truth;
  }
  [[nodiscard]] bool IsWanted(int body) const {
    return cell_.bodies[body].fitted && cell_.bodies[body].kind == BodyKind::kLink;
  }

  void Gather() {
    std::vector<Kin*> kin_of(cell_.bodies.size());
    for (int index = 0; index < std::ssize(cell_.bodies); ++index) {
      if (!IsWanted(index)) continue;
      const Body& body = cell_.bodies[index];
      const std::vector<Shape> kept = repair_ ? body.model : std::vector<Shape>();
      auto kin = std::ranges::find_if(kins_, [&](const Kin& other) {
        return TruthOf(other) == body.truth && other.model == kept;
      });
      if (kin == kins_.end()) kin = kins_.emplace(kins_.end());
      kin->bodies.push_back(index);
      kin->model = kept;
      if (kept.empty()) kin->level = -kSpareRoom;
      kin_of[index] = &*kin;
      Members& members = robots_[body.robot];
      auto member = std::ranges::find(members, &*kin, &Members::value_type::first);
      if (member == members.end()) member = members.emplace(members.end(), &*kin, 0);
      ++member->second;
    }
    for (const Pair& pair : cell_.pairs) {
      const double room =
          (pair.margin - pair.clearance) / (IsWanted(pair.a) && IsWanted(pair.b) ? 2 : 1);
      for (Kin* kin : {kin_of[pair.a], kin_of[pair.b]}) {
        if (kin != nullptr && !pair.excluded) kin->level = std::min(kin->level, room);
      }
    }
    for (Kin& kin : kins_) {
      if (kin.level == kInfinity) kin.level = 0;
      if (kin.model.empty() && kin.level < -kSpareRoom) kin.level -= kSpareRoom;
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
    for (const Kin& kin : kins_) {
      radii.insert(radii.end(), kin.bodies.size(), kin.surroundings->radius());
      area += static_cast<double>(kin.bodies.size()) * kin.surroundings->area();
    }
    reach_ = encounters_.reach > 0 ? encounters_.reach : ReachAmong(radii);
    stranger_density_ = kShareOfStrangers / std::max(area, 1e-12);
    for (const auto& [robot, members] : robots_) {
      const int links = LinksOf(members);
      const std::optional<int> budget = BudgetOf(members);
      if (budget && *budget < links) {
        throw std::invalid_argument("robot \"" + cell_.robots[robot] + "\" has " +
                                    std::to_string(links) + " links, and each needs a shape");
      }
      double longest = 1e-12;
      for (const auto& [kin, count] : members) longest += count * kin->surroundings->radius();
      for (const auto& [kin, count] : members) {
        // Hardly any link earns more than three times its share by length.
        const double share = std::max(kin->surroundings->radius() / longest, 1.0 / links);
        const int most = budget ? std::min(1 + (*budget - links) / count,
                                           2 + static_cast<int>(3 * share * *budget))
                                : kMostRounds;
        kin->most = std::max(kin->most, most);
      }
    }
  }

  void AddVisitors(Kin& kin) const {
    const auto twins = static_cast<double>(kin.bodies.size());
    for (const int body : kin.bodies) {
      if (encounters_.visitors.empty()) break;
      std::ranges::copy(encounters_.visitors[body], std::back_inserter(kin.visitors));
    }
    const Surroundings& body = *kin.surroundings;
    // A few keep their distance, or a huge sphere would pass for a plane at no cost.
    for (const auto& [count, away] :
         {std::pair(kStrangers, reach_), {kStrangers / 10, reach_ + body.radius()}}) {
      const std::vector<Standoff> around = body.PointsAround(count, away);
      const double weight = stranger_density_ * twins * std::max(body.area(), 1e-12) * count /
                            (kStrangers * static_cast<double>(around.size()) * reach_);
      for (const auto& [p, gap] : around) kin.visitors.push_back({p, gap, weight, weight / reach_});
    }
  }

  void Draft(Kin& kin) const {
    if (!kin.model.empty()) return;
    AddVisitors(kin);
    const bool is_ever_close =
        std::ranges::any_of(kin.visitors, [](const Visitor& visitor) { return visitor.step > 0; });
    if (settings_.shapes == FitShapes::kHybrid) {
      FitSettings own = settings_;
      if (is_ever_close) own.least_gain /= 5;
      kin.model = FitHybrid(TruthOf(kin), *kin.surroundings, own);
      // A link may have several meshes, and `max_shapes` holds for them all together.
      const auto hulls = std::ranges::count_if(kin.model, [](const Shape& shape) {
        return std::holds_alternative<Mesh>(shape.geometry);
      });
      kin.most = static_cast<int>(std::ssize(kin.model) -
                                  std::max<std::ptrdiff_t>(hulls - own.max_shapes, 0));
      return;
    }
    RoundFit& fit =
        kin.rounds.emplace(*kin.surroundings, *kin.gauge, std::move(kin.visitors),
                           settings_.shapes == FitShapes::kCapsules, settings_.tolerance);
    if (!settings_.tolerance) {
      while (fit.Climb(kin.most)) continue;
      return;
    }
    fit.ClimbToTolerance(kin.most, kin.level);
    if (!is_ever_close) return;
    // A pair that is close by design may alarm forever within the tolerance.
    const std::size_t within = fit.rungs().size() - 1;
    const int most = std::min(kin.most, fit.rungs().back().count() + 3 * kSpheresPerLink);
    while (fit.Climb(most)) continue;
    const auto price = [](const RoundFit::Rung& r) { return r.cost + kWorthAShape * r.count(); };
    const auto best = std::ranges::min_element(std::span(fit.rungs()).subspan(within), {}, price);
    fit.Descend(static_cast<std::size_t>(&*best - fit.rungs().data()));
    fit.ClimbToTolerance(kin.most, kin.level);
  }

  void Allot(const Members& members) const {
    std::optional<int> budget = BudgetOf(members);
    if (!budget) return;
    if (settings_.shapes == FitShapes::kHybrid) {
      const auto total = [&] {
        int sum = 0;
        for (const auto& [kin, count] : members) sum += count * kin->most;
        return sum;
      };
      const auto most = [](const Members::value_type& member) { return member.first->most; };
      while (total() > *budget) --std::ranges::max(members, {}, most).first->most;
      return;
    }
    std::vector<std::vector<std::pair<int, double>>> lists;
    std::vector<Kin*> fitted;
    int wanted = 0;
    int drafted = 0;
    for (const auto& [kin, count] : members) {
      if (!kin->rounds) continue;
      fitted.push_back(kin);
      drafted += count;
      auto& options = lists.emplace_back();
      const double share = count / static_cast<double>(kin->bodies.size());
      for (const RoundFit::Rung& rung : kin->rounds->rungs()) {
        options.emplace_back(count * rung.count(), share * rung.cost);
      }
      wanted += options.back().first;
    }
    if (settings_.tolerance && wanted <= *budget) return;
    // In a repair, the links that have a model take no part, and leave their shares unused.
    if (repair_) *budget = *budget / LinksOf(members) * drafted;
    const std::vector<std::size_t> chosen = ShareBudget(lists, *budget);
    for (std::size_t i = 0; i < fitted.size(); ++i)
      fitted[i]->rung = std::min(fitted[i]->rung, chosen[i]);
  }

  void Finish(Kin& kin) const {
    if (repair_ && !cell_.bodies[kin.bodies.front()].model.empty()) {
      kin.result.changes =
          Repair(*kin.surroundings, *kin.gauge, kin.level, kMostAddedPerLink, kin.model);
    } else {
      if (kin.rounds) {
        kin.model =
            kin.rounds->Finish(std::min(kin.rung, kin.rounds->rungs().size() - 1), kin.level);
      } else {
        MergeShapes(kin.model, kin.most, settings_);
        // Hulls enclose by construction, with a micrometre to spare. That is still proven.
        GrowToEnclose(*kin.gauge, kin.level < -kSpareRoom ? kin.level : 0, 0, kin.model);
      }
      kin.result.changes.added = static_cast<int>(kin.model.size());
    }
    const std::vector<Standoff> excesses = kin.surroundings->Excesses(kin.model);
    kin.result.excess = excesses.empty() ? 0 : excesses.front().gap;
  }

  const FitSettings& settings_;
  const Encounters& encounters_;
  bool repair_;
  Cell& cell_;
  std::list<Kin> kins_;
  std::map<int, Members> robots_;
  double reach_ = 0;
  double stranger_density_ = 0;  ///< For each unit of area.
};

}  // namespace

std::vector<LinkFit> FitLinks(const FitSettings& settings, const Encounters& encounters,
                              bool repair, Cell& cell) {
  return LinkFitter(settings, encounters, repair, cell).Run();
}

}  // namespace nearmiss::fit

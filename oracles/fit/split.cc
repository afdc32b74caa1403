#include "oracles/fit/split.h"

#include <algorithm>
#include <list>
#include <set>

#include "base/parallel.h"
#include "base/stable_sort.h"
#include "base/supervision.h"
#include "model/settings/cell_notes.h"
#include "oracles/fit/grow.h"
#include "oracles/fit/hybrid.h"
#include "oracles/fit/shape_distance.h"
#include "oracles/runtime/runtime_checker.h"

namespace nearmiss::fit {
namespace {

// Each further shape must save this share of the clear configurations from a false alarm.
constexpr double kPriceOfAShape = 1e-3;
constexpr int kReplacingSpheresPerLink = 16;
constexpr int kReplacingCapsulesPerLink = 8;
constexpr int kPointsForPieces = 5000;

bool IsRound(const Shape& shape) {
  return std::holds_alternative<Sphere>(shape.geometry) ||
         std::holds_alternative<Capsule>(shape.geometry);
}

int ReplacingPerLink(FitShapes shapes) {
  return shapes == FitShapes::kSpheres ? kReplacingSpheresPerLink : kReplacingCapsulesPerLink;
}

/// A model that could take the place of a link's.
struct FinerModel {
  std::vector<Shape> shapes;
  int replaced = 0;  ///< Of the link's present shapes.
  /// Pieces of the truth that the kept shapes seem to cover already.
  std::vector<Shape> spare_pieces = {};
};

/// Links with one truth and one model, which stay alike.
struct NoisyLinks {
  std::vector<int> bodies;
  /// For each shape, the share of the clear configurations in which it is the one that alarms.
  std::vector<double> blame = {};
  double link_blame = 0;  ///< The same for any shape of the link.
  std::optional<SampledBody> sampled = {};
  std::vector<FinerModel> models = {};  ///< The present one, then ever finer ones.
  std::size_t chosen = 0;
  bool is_refitted = false;
};

class Splitter {
 public:
  Splitter(const FitSettings& settings, Configurations clear, Cell& cell,
           std::vector<LinkFit>& fits)
      : settings_(settings), clear_(clear), cell_(cell), fits_(fits) {}

  void Run(const std::shared_ptr<const exact::ExactCell>& exact_cell) {
    Blame();
    ParallelForEach(groups_, [&](NoisyLinks& group) { CutHulls(group); });
    for (const FitShapes shapes : {FitShapes::kSpheres, FitShapes::kCapsules})
      Refit(shapes, exact_cell);
    std::erase_if(groups_, [](const NoisyLinks& group) { return group.models.size() == 1; });
    if (groups_.empty()) return;
    Choose();
    ParallelForEach(groups_, [&](NoisyLinks& group) { Adopt(group); });
  }

 private:
  [[nodiscard]] const Body& FirstOf(const NoisyLinks& group) const {
    return cell_.bodies[group.bodies.front()];
  }

  [[nodiscard]] double LevelOf(const NoisyLinks& group) const {
    double level = kInfinity;
    for (const int body : group.bodies) level = std::min(level, fits_[body].level);
    return level;
  }

  /// For each body and shape, the configurations in which a flagged pair is deepest in that shape.
  [[nodiscard]] std::vector<std::vector<std::set<std::size_t>>> FindAlarmingShapes() const {
    std::vector<ModelDistance> models;
    std::vector<std::vector<std::set<std::size_t>>> alarms;
    for (const Body& body : cell_.bodies) {
      models.emplace_back(body.model);
      alarms.emplace_back(body.model.size());
    }
    runtime::RuntimeChecker checker(cell_, false);
    CheckerAnswers answers;
    for (std::size_t i = 0; i < clear_.size(); ++i) {
      ThrowIfCancelled();
      const auto blame = [&](int body, const Eigen::Vector3d& p_B) {
        const std::vector<ShapeDistance>& shapes = models[body].shapes();
        const auto touched = std::ranges::min_element(
            shapes, {}, [&](const ShapeDistance& shape) { return std::abs(shape.At(p_B)); });
        alarms[body][touched - shapes.begin()].insert(i);
      };
      checker.Check({clear_[i], clear_.joints}, 0, answers);
      answers.ForEachFlagged(0, kNominal, [&](int pair) {
        const std::optional<runtime::Contact> contact = checker.Measure(clear_[i], pair);
        if (!contact) return;
        blame(cell_.pairs[pair].a, contact->p_APA);
        blame(cell_.pairs[pair].b, contact->p_BPB);
      });
    }
    return alarms;
  }

  void Blame() {
    const std::vector<std::vector<std::set<std::size_t>>> alarms = FindAlarmingShapes();
    const auto share = [&](const std::set<std::size_t>& samples) {
      return static_cast<double>(samples.size()) / static_cast<double>(clear_.size());
    };
    std::set<std::size_t> of_any;
    for (int index = 0; index < std::ssize(cell_.bodies); ++index) {
      const Body& body = cell_.bodies[index];
      if (!body.fitted || body.kind != BodyKind::kLink) continue;
      auto group = std::ranges::find_if(groups_, [&](const NoisyLinks& other) {
        return FirstOf(other).truth == body.truth && FirstOf(other).model == body.model;
      });
      if (group == groups_.end()) {
        group = groups_.emplace(groups_.end());
        group->blame.resize(body.model.size());
        group->models = {{body.model}};
      }
      group->bodies.push_back(index);
      std::set<std::size_t> of_link;
      for (std::size_t shape = 0; shape < body.model.size(); ++shape) {
        group->blame[shape] = std::max(group->blame[shape], share(alarms[index][shape]));
        of_link.insert(alarms[index][shape].begin(), alarms[index][shape].end());
      }
      group->link_blame = std::max(group->link_blame, share(of_link));
      of_any.merge(of_link);
    }
    is_noisy_ = share(of_any) >= kShareToSplitOther;
  }

  /// Offers the model with its noisy hulls replaced by pieces of the truth, cut ever finer.
  void CutHulls(NoisyLinks& group) const {
    const Body& body = FirstOf(group);
    std::vector<Shape> kept;
    for (std::size_t i = 0; i < body.model.size(); ++i) {
      if (!IsMesh(body.model[i]) || group.blame[i] < kShareToSplitHull)
        kept.push_back(body.model[i]);
    }
    const auto replaced = static_cast<int>(body.model.size() - kept.size());
    if (replaced == 0) return;
    const double level = LevelOf(group);
    std::vector<Eigen::Vector3d> bare =
        group.sampled.emplace(body.truth).PointsToCover(kPointsForPieces);
    const ModelDistance covered(kept);
    std::erase_if(bare, [&](const Eigen::Vector3d& p) { return covered.At(p) <= level; });

    FitSettings own = settings_;
    own.least_gain = 0;     // The false alarms decide, and a cut that saves little may save many.
    own.round_excess = -1;  // Whatever takes the model may know only hulls.
    for (own.max_shapes = 1; own.max_shapes < settings_.max_shapes;) {
      own.max_shapes = std::min(2 * own.max_shapes, settings_.max_shapes);
      FinerModel finer{kept, replaced};
      for (const Shape& cut : FitHybrid(body.truth, *group.sampled, own)) {
        const Shape piece = Grown(cut, level < 0 ? kSpareRoom - level : 0);
        const ShapeDistance distance(piece);
        const bool is_needed =
            kept.empty() || std::ranges::any_of(bare, [&](const Eigen::Vector3d& p) {
              return distance.AtMost(p, 0) <= 0;
            });
        (is_needed ? finer.shapes : finer.spare_pieces).push_back(piece);
      }
      group.models.push_back(std::move(finer));
    }
  }

  /// Offers a new fit to each noisy link that has no hull, and whose kind of shape is this.
  void Refit(FitShapes shapes, const std::shared_ptr<const exact::ExactCell>& exact_cell) {
    Cell anew = cell_;
    for (Body& body : anew.bodies) body.fitted = false;
    std::vector<NoisyLinks*> noisy;
    // Each robot's links pool the shapes that they had before the repair added any, and get more
    // only if those are too few.
    std::vector<int> present(cell_.robots.size());
    std::vector<int> wanted(cell_.robots.size());
    for (NoisyLinks& group : groups_) {
      const std::vector<Shape>& model = FirstOf(group).model;
      const bool has_only_spheres = std::ranges::all_of(
          model, [](const Shape& shape) { return std::holds_alternative<Sphere>(shape.geometry); });
      const bool needs_more = group.link_blame >= kShareToSplitOther;
      const bool needs_moving =
          is_noisy_ && group.link_blame >= kShareToSplitHull && std::ranges::all_of(model, IsRound);
      if (!(needs_more || needs_moving) || std::ranges::any_of(model, IsMesh) ||
          has_only_spheres != (shapes == FitShapes::kSpheres))
        continue;
      noisy.push_back(&group);
      for (const int body : group.bodies) {
        anew.bodies[body].fitted = true;
        present[anew.bodies[body].robot] +=
            static_cast<int>(model.size()) - fits_[body].changes.added;
        wanted[anew.bodies[body].robot] += needs_more ? ReplacingPerLink(shapes) : 1;
      }
    }
    if (noisy.empty()) return;
    FitSettings own = settings_;
    own.shapes = shapes;
    own.budget = std::max(std::ranges::max(present), std::ranges::max(wanted));
    FitLinks(own, FindCloseApproaches(exact_cell, anew, clear_), false, anew);
    for (NoisyLinks* group : noisy) {
      group->models.push_back({anew.bodies[group->bodies.front()].model,
                               static_cast<int>(FirstOf(*group).model.size())});
      group->is_refitted = true;
    }
  }

  /// The rate of false alarms with the chosen models, and the price of their shapes.
  [[nodiscard]] double Cost() const {
    ThrowIfCancelled();
    Cell tried = cell_;
    double cost = 0;
    for (const NoisyLinks& group : groups_) {
      const std::vector<Shape>& shapes = group.models[group.chosen].shapes;
      for (const int body : group.bodies) tried.bodies[body].model = shapes;
      // A model with no more shapes is still a change, and must be worth one. Links that are fitted
      // anew share a budget, so those that give up shapes are paid for them.
      const auto more = std::ssize(shapes) - std::ssize(group.models.front().shapes);
      if (group.chosen > 0)
        cost += kPriceOfAShape * static_cast<double>(more > 0 || !group.is_refitted
                                                         ? std::max<std::ptrdiff_t>(more, 1)
                                                         : more + 1);
    }
    const auto alarms = std::make_unique<bool[]>(clear_.size());  // NOLINT(*-avoid-c-arrays)
    const std::span<bool> all(alarms.get(), clear_.size());
    runtime::RuntimeChecker(tried, false).Screen(clear_, kNominal, all);
    return cost +
           static_cast<double>(std::ranges::count(all, true)) / static_cast<double>(all.size());
  }

  /// How many shapes the links that are fitted anew have gained, all together.
  [[nodiscard]] std::ptrdiff_t RefittedGain() const {
    std::ptrdiff_t gain = 0;
    for (const NoisyLinks& group : groups_) {
      if (!group.is_refitted) continue;
      gain += std::ssize(group.bodies) * (std::ssize(group.models[group.chosen].shapes) -
                                          std::ssize(group.models.front().shapes));
    }
    return gain;
  }

  /// An alarm may end only when both its links are finer, or when another pair's has ended too. So
  /// all start at their finest, and each goes back as far as that pays.
  void Choose() {
    const double unchanged = Cost();
    for (NoisyLinks& group : groups_) group.chosen = group.models.size() - 1;
    double least = Cost();
    const std::ptrdiff_t most_gain = std::max<std::ptrdiff_t>(RefittedGain(), 0);
    std::vector<NoisyLinks*> order;
    for (NoisyLinks& group : groups_) order.push_back(&group);
    StableSort(order, {}, &NoisyLinks::link_blame);
    for (std::size_t done = 0; NoisyLinks * group : order) {
      std::size_t best = group->chosen;
      for (group->chosen = 0; group->chosen + 1 < group->models.size(); ++group->chosen) {
        if (RefittedGain() > most_gain) continue;  // Its shapes have gone to other links.
        if (const double cost = Cost(); cost < least)
          std::tie(best, least) = std::pair(group->chosen, cost);
      }
      group->chosen = best;
      ShowProgress(static_cast<double>(++done) / static_cast<double>(order.size()));
    }
    if (least < unchanged) return;
    for (NoisyLinks& group : groups_) group.chosen = 0;
  }

  /// Only points of the truth have shown so far which pieces are needed.
  void ProveCut(const NoisyLinks& group, double level, FinerModel& finer) const {
    const ProtrusionGauge gauge(FirstOf(group).truth);
    while (!finer.spare_pieces.empty()) {
      const Protrusion found = gauge.Measure(finer.shapes, {.goal = level});
      if (found.upper <= level) return;
      const auto piece =
          finer.spare_pieces.begin() + ModelDistance(finer.spare_pieces).Nearest(found.p_B).second;
      finer.shapes.push_back(*piece);
      finer.spare_pieces.erase(piece);
    }
    GrowToEnclose(gauge, level, 0, finer.shapes);
  }

  void Adopt(NoisyLinks& group) const {
    if (group.chosen == 0) return;
    FinerModel& finer = group.models[group.chosen];
    const auto kept = std::ssize(group.models.front().shapes) - finer.replaced;
    // New shapes enclose the truth, so only kept ones use the room that the margins leave.
    const double level = kept > 0 ? LevelOf(group) : std::min(LevelOf(group), 0.0);
    if (!group.is_refitted) ProveCut(group, level, finer);
    if (!group.sampled) group.sampled.emplace(FirstOf(group).truth);
    const std::vector<Standoff> excesses = group.sampled->Excesses(finer.shapes);
    for (const int body : group.bodies) {
      cell_.bodies[body].model = finer.shapes;
      LinkFit& fit = fits_[body];
      fit.excess = excesses.empty() ? 0 : excesses.front().gap;
      if (kept == 0) fit.changes = {};
      fit.changes.protrusion = level;
      fit.replaced = finer.replaced;
      fit.replacements = static_cast<int>(std::ssize(finer.shapes) - kept);
    }
  }

  const FitSettings& settings_;
  Configurations clear_;
  Cell& cell_;
  std::vector<LinkFit>& fits_;
  std::list<NoisyLinks> groups_;
  bool is_noisy_ = false;  ///< All the links together.
};

}  // namespace

int BudgetForReplacing(FitShapes shapes, const Cell& cell) {
  std::vector<int> links(cell.robots.size());
  for (const Body& body : cell.bodies) {
    if (body.fitted && body.kind == BodyKind::kLink) ++links[body.robot];
  }
  return std::ranges::max(links) * ReplacingPerLink(shapes);
}

void SplitNoisyShapes(const FitSettings& settings,
                      const std::shared_ptr<const exact::ExactCell>& exact_cell,
                      Configurations clear, Cell& cell, std::vector<LinkFit>& fits) {
  BeginStep("Splitting the shapes that cause false alarms");
  if (clear.size() > 0) Splitter(settings, clear, cell, fits).Run(exact_cell);
}

}  // namespace nearmiss::fit

#include "model/io/campaign/model_pairs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/supervision.h"
#include "base/transformed.h"

namespace nearmiss {
namespace {

// Finds links that alarm in 1% of the configurations with a chance of 99%.
constexpr int kUnlistedPoses = 500;
// The share of alarms from which a pair of a run is said to hide the rest.
constexpr double kNearlyAlways = 0.99;

/// Two links of a model that are checked, though their bodies are no pair.
struct Unlisted {
  const std::pair<const std::string, LinkSpheres>* a;
  const std::pair<const std::string, LinkSpheres>* b;
  bool is_rigid;
  int alarms = 0;
};

std::vector<Unlisted> FindUnlisted(const ModelEffects& model, const Cell& cell) {
  std::set<std::pair<std::string, std::string>> listed;
  for (const DisabledPair& pair : model.filter.ignored)
    listed.insert(std::minmax(pair.link_a, pair.link_b));
  std::set<std::pair<int, int>> judged;
  for (const Pair& pair : cell.pairs)
    judged.insert(std::minmax(cell.bodies[pair.a].link, cell.bodies[pair.b].link));
  std::vector<Unlisted> unlisted;
  for (auto a = model.spheres.begin(); a != model.spheres.end(); ++a) {
    for (auto b = std::next(a); b != model.spheres.end(); ++b) {
      if (listed.contains({a->first, b->first}) ||
          judged.contains(std::minmax(a->second.link, b->second.link)))
        continue;
      unlisted.push_back(
          {&*a, &*b, RigidRoot(cell, a->second.link) == RigidRoot(cell, b->second.link)});
    }
  }
  return unlisted;
}

/// Drops those that never alarm. Returns the share of the configurations in which any does.
double CountAlarms(const Cell& cell, std::vector<Unlisted>& unlisted) {
  const std::vector<Eigen::Isometry3d> X_WL_at_rest = PlaceCellLinks(cell, ZeroPose(cell));
  std::erase_if(unlisted, [&](const Unlisted& pair) {
    return pair.is_rigid && !SpheresTouch(pair.a->second, pair.b->second, X_WL_at_rest);
  });
  if (unlisted.empty()) return 0;
  double alarms = 0;
  for (const std::vector<double>& q : SpreadOfPoses(cell, kUnlistedPoses)) {
    ThrowIfCancelled();
    const std::vector<Eigen::Isometry3d> X_WL = PlaceCellLinks(cell, q);
    bool has_alarm = false;
    for (Unlisted& pair : unlisted) {
      if (!pair.is_rigid && !SpheresTouch(pair.a->second, pair.b->second, X_WL)) continue;
      ++pair.alarms;
      has_alarm = true;
    }
    if (has_alarm) ++alarms;
  }
  std::erase_if(unlisted, [](const Unlisted& pair) { return pair.alarms == 0; });
  return alarms / kUnlistedPoses;
}

}  // namespace

void DropIdleModels(CellDraft& draft) {
  Cell& cell = draft.cell;
  std::set<int> in_own_pair;
  std::set<int> in_other_pair;
  for (const Pair& pair : cell.pairs)
    (IsSelfPair(cell, pair) ? in_own_pair : in_other_pair).insert({pair.a, pair.b});
  std::erase_if(draft.notes.self_models, [&](const auto& entry) {
    const auto& [body, shapes] = entry;
    if (!in_other_pair.contains(body)) cell.bodies[body].model = shapes;
    return !in_other_pair.contains(body) || !in_own_pair.contains(body);
  });
}

void ReportUnlistedLinks(const Setting& top, const RobotExtras& extras, int robot,
                         const Cell& cell) {
  std::vector<Unlisted> unlisted = FindUnlisted(extras.model, cell);
  const double share = CountAlarms(cell, unlisted);
  if (unlisted.empty()) return;
  const auto name = [](const Unlisted& pair) { return pair.a->first + " with " + pair.b->first; };
  const std::string& list = extras.model.filter.only_list;
  const std::string text = fmt::format(
      "{} lacks links of robot \"{}\" that are no pair, and whose spheres overlap: {}. The real "
      "tool checks them, and so alarms in {:.3g}% of {} configurations; the run does not count "
      "those alarms.",
      list, cell.robots[robot], JoinedWith(", ", unlisted, name), 100 * share, kUnlistedPoses);
  // More alarms hide no hazard, unless they leave the tool of no use or break a criterion.
  const std::optional<Setting> acceptance = top.Find("acceptance");
  const bool matters =
      share >= kNearlyAlways || (acceptance && acceptance->Find("max_false_positive_rate"));
  top.inputs().Warn({top.ItemsOf("robot").at(robot).Require("model").Path().string()},
                    matters
                        ? Open("unlisted-links", {cell.robots[robot]}, text,
                               fmt::format("Add them to the model's {}.", list), "", Stake::kRun)
                        : Checked("unlisted-links", {cell.robots[robot]}, text));
}

}  // namespace nearmiss

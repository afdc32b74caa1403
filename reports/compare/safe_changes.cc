#include "reports/compare/safe_changes.h"

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "reports/compare/logged_campaign.h"

namespace nearmiss {
namespace {

std::optional<double> QuantityIn(std::string_view text) {
  for (int dimension = 0; dimension <= static_cast<int>(Dimension::kExpansion); ++dimension) {
    if (const auto value = ParseQuantity(text, static_cast<Dimension>(dimension))) return value;
  }
  for (const std::string_view per : {"/s", "/s^2"}) {
    if (text.ends_with(per)) return QuantityIn(text.substr(0, text.size() - per.size()));
  }
  return std::nullopt;
}

/// In SI. A flag is 0 or 1.
std::optional<double> FigureIn(const Node* value) {
  if (value == nullptr || value->kind != Node::Kind::kScalar) return std::nullopt;
  return std::visit(Overloaded{[](const std::string& text) { return QuantityIn(text); },
                               [](auto number) { return std::optional<double>(number); }},
                    value->scalar);
}

bool IsAtMost(const Node* lesser, const Node* greater) {
  const std::optional<double> low = FigureIn(lesser);
  const std::optional<double> high = FigureIn(greater);
  return low && high && !IsBelow(*high, *low);
}

bool IsBuiltIn(const Node* kind) { return TextIn(kind) == "runtime" || TextIn(kind) == "fcl"; }

bool AnyChange(const KeyChange& /*change*/) { return true; }
bool HasDigests(const KeyChange& change) { return change.has_digests; }
bool Rises(const KeyChange& change) { return IsAtMost(change.was, change.is); }
bool Falls(const KeyChange& change) { return IsAtMost(change.is, change.was); }
bool IsAdded(const KeyChange& change) { return change.was == nullptr; }
bool IsAddedToOlder(const KeyChange& change) { return IsAdded(change) && !change.has_digests; }
bool IsRemoved(const KeyChange& change) { return change.is == nullptr; }
bool Stays(const KeyChange& change) { return change.is != nullptr; }
bool WasAny(const KeyChange& change) { return TextIn(change.was) == "any" && Stays(change); }

bool NamesDefaultConvention(const KeyChange& change) {
  return IsAdded(change) && TextIn(change.is) == "modified";
}

bool IsEarlierDay(const KeyChange& change) {
  return Stays(change) && TextIn(change.is) <= TextIn(change.was);
}

bool Shrinks(const KeyChange& change) {
  if (IsRemoved(change) || IsAdded(change)) return IsRemoved(change);
  return std::ranges::all_of(change.is->children, [&](const Node& item) {
    return std::ranges::count(change.was->children, ToText(item), ToText) > 0;
  });
}

/// Ours in place of the user's own would pass whatever became of theirs.
bool KeepsUsersOwn(const KeyChange& change) {
  return IsBuiltIn(change.was) || !IsBuiltIn(change.is);
}

bool IsOtherKind(const KeyChange& change) {
  const KeyChange kinds{ValueAt(change.was, "kind"), ValueAt(change.is, "kind")};
  return TextIn(kinds.was) != TextIn(kinds.is) && KeepsUsersOwn(kinds);
}

struct SafeChange {
  bool (&holds)(const KeyChange&);
  const char* table;  ///< A dotted path, in which * stands for any text of one step.
  const char* keys;   ///< Words, which may hold a * too. Each covers all that is below it.
};

constexpr const char* kThresholdKeys = "warn slow danger stop";

/// Any change that no row allows is a regression. docs/regression.md has the same table.
const SafeChange kSafeChanges[] = {
    // They do not bear on the evidence.
    {AnyChange, "", "name document"},
    {AnyChange, "log", "keep rows_per_group near_miss checkpoint"},
    {AnyChange, "search", "shrink study_queries study_queries_per_sample study_time"},
    {AnyChange, "acceptance.waiver.*", "reason"},
    {AnyChange, "monitor.rule.*", "reason"},

    // What is under test, and the effort of a proof, are judged by the results.
    {AnyChange, "", "seed fit"},
    {AnyChange, "robot.*", "model model_for assume_same_joints"},
    {AnyChange, "robot.*.dh.*", "model"},
    {Stays, "obstacle.*", "model"},
    {Stays, "payload.*", "model"},
    {AnyChange, "pairs", "exclude"},
    {IsOtherKind, "", "checker"},
    {AnyChange, "checker",
     "name margin body_margins envelope padding skin library options files command answers "
     "all_pairs batch batch_header processes start_timeout"},
    {KeepsUsersOwn, "monitor", "kind"},
    {AnyChange, "monitor",
     "library options command hysteresis inflation inflation_cycles braking filter_time "
     "filter_rate retreat_speed hold_tool hash_cell max_obstacles history replan_iterations"},
    {AnyChange, "proof", "patches boxes hunt_queries time_limit"},

    // They are judged by what they come to: in the cell, the assumptions, the lists' rows, the
    // ground tests and the motions.
    {AnyChange, "assumption.*", "id reason sha256"},
    {AnyChange, "robot.*", "srdf limits packages no_truth"},
    {AnyChange, "robot.*.dh.*", "limits"},
    {AnyChange, "robot.*.deflection",
     "fixed joint_error backlash joint_stiffness tip tip_force tip_moment thermal_expansion "
     "temperature_change temperature_gradient"},
    {AnyChange, "robot.*.deflection.booms.*",
     "bending_stiffness torsional_stiffness diameter thermal_expansion"},
    {AnyChange, "robot.*.deflection.tables.*", "file relative_to cases joint factor"},
    {AnyChange, "robot.*.deflection.tables.*.points", "*"},
    {AnyChange, "*.*.uncertainty", "translation rotation about"},
    {AnyChange, "payload.*", "name"},
    {AnyChange, "obstacle.*", "name"},
    {AnyChange, "payload.*.free", "x y z roll pitch yaw"},
    {AnyChange, "pairs", "allow check"},
    {AnyChange, "pairs.rule.*", "bodies margin clearance deflection reason"},
    {AnyChange, "oracle", "clearance"},
    {AnyChange, "sampler.list", "kind file"},
    {AnyChange, "measurement.*", "file uncertainty phase"},
    {AnyChange, "scenario.*", "count phase"},
    {HasDigests, "", "pose"},
    {HasDigests, "robot.*", "urdf dh geometry xacro_args cad_tolerance xyz rpy locked solid"},
    {HasDigests, "robot.*", "dh_convention"},
    {NamesDefaultConvention, "robot.*", "dh_convention"},
    {HasDigests, "robot.*.deflection", "tip_xyz gravity"},
    {HasDigests, "robot.*.deflection.booms.*", "from to"},
    {HasDigests, "obstacle.*",
     "xyz rpy parts box sphere cylinder capsule mesh scale solid cad_tolerance scene"},
    {HasDigests, "payload.*",
     "xyz rpy parts box sphere cylinder capsule mesh scale solid cad_tolerance grasped_by mass "
     "com"},
    {HasDigests, "scenario.*", "file columns unwrap"},

    // The reader writes these, to share a motion among phases. An earlier release did not.
    {IsAddedToOlder, "scenario.*", "judged"},
    {IsAddedToOlder, "scenario.*.events.*", "judged"},

    // They ask for more.
    {IsAdded, "", "monitor"},
    {IsAdded, "sampler", "*"},
    {IsAdded, "scenario", "*"},
    {IsAdded, "scenario.*", "interpolation tracking_error min_lead"},
    {IsAdded, "acceptance", "max_* min_* require_proof coverage motion"},
    {IsAdded, "acceptance.coverage", "min_*"},
    {IsAdded, "acceptance.motion", "max_* min_*"},
    {IsRemoved, "acceptance.waiver", "*"},
    {IsRemoved, "sampler.*", "bodies"},
    {Shrinks, "acceptance.coverage", "exempt"},
    {IsEarlierDay, "acceptance.waiver.*", "expires"},
    {WasAny, "acceptance.waiver.*", "max_shortfall"},
    {Rises, "acceptance", "min_* require_proof"},
    {Rises, "acceptance.coverage", "min_* samples_per_pair"},
    {Rises, "acceptance.motion", "min_*"},
    {Rises, "sampler.*", "count bases close_gaps"},
    {Rises, "oracle", "distance_cap audit_share"},
    {Rises, "search", "pair_bins"},
    {Rises, "proof", "checker_rounding"},
    {Rises, "scenario.*", "clearance_cap max_queries tracking_error min_* require_proof"},
    {Rises, "scenario.*.tracking_error", "*"},
    {Rises, "monitor", kThresholdKeys},
    {Rises, "monitor.*", kThresholdKeys},
    {Rises, "monitor.rule.*", kThresholdKeys},
    {Rises, "monitor.budget", "control model numeric"},
    {Rises, "monitor.*", "enabled"},
    {Rises, "monitor", "envelope staleness"},
    {Falls, "acceptance", "max_*"},
    {Falls, "acceptance.motion", "max_* response_cycles replan_deadline"},
    {Falls, "acceptance.waiver.*", "max_shortfall"},
    {Falls, "sampler.*", "step linear_step resolution"},
    {Falls, "oracle", "cylinder_tolerance"},
    {Falls, "search", "near joint_bin linear_bin"},
    {Falls, "checker", "time_every timeout"},
    {Falls, "scenario.*", "tolerance"},
    {Falls, "monitor", "cycle timeout"},
};

bool Covers(const SafeChange& row, std::span<const std::string> path) {
  std::string_view table = row.table;
  for (const std::string& step : path.first(path.size() - 1)) {
    const std::string_view pattern = table.substr(0, table.find('.'));
    if (pattern.empty() || !MatchesWildcard(pattern, step)) return false;
    table.remove_prefix(std::min(table.size(), pattern.size() + 1));
  }
  if (!table.empty()) return false;
  for (std::string_view keys = row.keys; !keys.empty();) {
    if (MatchesWildcard(TakeWord(keys), path.back())) return true;
  }
  return false;
}

}  // namespace

bool IsKnownSafe(std::span<const std::string> path, const KeyChange& change) {
  return !path.empty() && std::ranges::any_of(kSafeChanges, [&](const SafeChange& row) {
    return Covers(row, path) && row.holds(change);
  });
}

bool IsSameValue(const Node& one, const Node& other) {
  return one.scalar == other.scalar || (IsAtMost(&one, &other) && IsAtMost(&other, &one));
}

bool IsBelow(double value, double other) { return value < other - 1e-12 * std::abs(other); }

}  // namespace nearmiss

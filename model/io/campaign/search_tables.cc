#include "model/io/campaign/search_tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/suggest.h"
#include "base/text.h"
#include "model/io/robot/robot_description.h"
#include "model/settings/search_settings.h"

namespace nearmiss {
namespace {

// Radians or metres. It keeps a joint's steps countable.
constexpr double kFinestStep = 1e-9;
// Metres. A hundred times the accuracy of the oracle's distances, by which a search steers.
constexpr double kFinestResolution = 1e-7;
// Samplers aim a thousand times higher, and doubles resolve little more than that.
constexpr double kHighestCondition = 1e9;

double ReadStep(const Setting& table, std::string_view key, double fallback, Dimension dimension) {
  const Setting setting = table.Or(key, fallback);
  const double value = setting.Quantity(dimension, Sign::kPositive);
  if (value < kFinestStep) setting.Expected("at least 1e-9");
  return value;
}

int ReadSmallCount(const Setting& table, std::string_view key, int fallback, int least, int most) {
  return static_cast<int>(table.Or(key, std::int64_t{fallback}).Count(least, most));
}

/// The pairs that two names, with * as a wildcard, stand for.
std::vector<int> ReadPairPattern(const Setting& patterns, const Cell& cell) {
  std::vector<std::vector<bool>> matches;
  for (const Setting& side : patterns.Items(2)) {
    const std::string pattern = side.Text();
    std::vector<bool>& fits = matches.emplace_back();
    for (const Body& body : cell.bodies) fits.push_back(MatchesWildcard(pattern, body.name));
    if (std::find(fits.begin(), fits.end(), true) == fits.end()) {
      side.Fail(fmt::format("is \"{}\", which matches no body; {}", pattern,
                            Suggest(pattern, NamesOf(cell.bodies))));
    }
  }
  std::vector<int> pairs;
  for (int index = 0; index < std::ssize(cell.pairs); ++index) {
    const Pair& pair = cell.pairs[index];
    if ((matches[0][pair.a] && matches[1][pair.b]) || (matches[0][pair.b] && matches[1][pair.a])) {
      pairs.push_back(index);
    }
  }
  if (pairs.empty())
    patterns.Expected("bodies that can move relative to each other, and are not allowed to touch");
  return pairs;
}

/// A body's frame, or else a link's.
int ReadFrame(const Setting& setting, const Cell& cell) {
  const std::string name = setting.Text();
  if (const int body = IndexOf(cell.bodies, name); body != kNone) return cell.bodies[body].link;
  const int link = IndexOf(cell.links, name);
  if (link <= 0) {
    setting.Fail(fmt::format("is \"{}\", which is no link, obstacle or payload; {}", name,
                             Suggest(name, NamesOf(cell.links))));
  }
  return link;
}

PoseRange ReadPoseRange(const Setting& table) {
  PoseRange range{table.Pose()};
  const std::optional<Setting> vary = table.Find("vary");
  if (!vary) return range;
  const std::vector<std::string> keys = {"x", "y", "z", "roll", "pitch", "yaw"};
  vary->AllowOnly(keys);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (const std::optional<Setting> interval = vary->Find(keys[i])) {
      range.vary[i] = interval->Interval(i < 3 ? Dimension::kLength : Dimension::kAngle);
    }
  }
  return range;
}

/// Requires that the table has no other keys than `kind`, `count` and these.
template <class Settings>
Settings ReadCounted(const Setting& table, std::vector<std::string> keys = {}) {
  keys.insert(keys.begin(), {"kind", "count"});
  table.AllowOnly(keys);
  Settings settings;
  settings.count = table.Or("count", settings.count).Count(1);
  return settings;
}

SweepSettings ReadSweep(const Setting& table) {
  table.AllowOnly({"kind", "step", "linear_step", "bases", "resolution", "close_gaps"});
  SweepSettings sweep;
  sweep.step = ReadStep(table, "step", sweep.step, Dimension::kAngle);
  sweep.linear_step = ReadStep(table, "linear_step", sweep.linear_step, Dimension::kLength);
  sweep.resolution = ReadStep(table, "resolution", sweep.resolution, Dimension::kAngle);
  sweep.bases = table.Or("bases", sweep.bases).Count(1);
  sweep.close_gaps = table.Or("close_gaps", sweep.close_gaps).Flag();
  return sweep;
}

ListSettings ReadList(const Setting& table) {
  table.AllowOnly({"kind", "file"});
  const Setting file = table.Require("file");
  table.inputs().Record(file.Path(), file.place());
  return {file.Path()};
}

BoundarySettings ReadBoundary(const Setting& table, const Cell& cell) {
  auto boundary = ReadCounted<BoundarySettings>(table, {"resolution", "bodies"});
  const Setting resolution = table.Or("resolution", boundary.resolution);
  boundary.resolution = resolution.Length();
  if (boundary.resolution < kFinestResolution) resolution.Expected("at least 0.1 um");
  if (const auto bodies = table.Find("bodies")) boundary.pairs = ReadPairPattern(*bodies, cell);
  return boundary;
}

HuntSettings ReadHunt(const Setting& table, const Cell& cell) {
  auto hunt = ReadCounted<HuntSettings>(table, {"bodies"});
  if (const auto bodies = table.Find("bodies")) hunt.pairs = ReadPairPattern(*bodies, cell);
  return hunt;
}

CornersSettings ReadCorners(const Setting& table) {
  auto corners = ReadCounted<CornersSettings>(table, {"intervals"});
  corners.intervals = ReadSmallCount(table, "intervals", corners.intervals, 1, 1000);
  return corners;
}

SingularSettings ReadSingular(const Setting& table, const Cell& cell) {
  auto singular = ReadCounted<SingularSettings>(table, {"min_condition", "tools"});
  const Setting condition = table.Or("min_condition", singular.min_condition);
  singular.min_condition = condition.Quantity(Dimension::kRatio, Sign::kPositive);
  if (singular.min_condition < 1 || singular.min_condition > kHighestCondition) {
    condition.Expected("a number from 1 to 1e9");
  }
  for (const Setting& tool : table.ItemsOf("tools"))
    singular.tools.push_back(ReadFrame(tool, cell));
  return singular;
}

TaskSettings ReadTask(const Setting& table, const Cell& cell) {
  auto task = ReadCounted<TaskSettings>(table, {"frame", "xyz", "rpy", "vary", "hold"});
  if (const auto frame = table.Find("frame")) task.frame = ReadFrame(*frame, cell);
  task.target = ReadPoseRange(table);
  for (const Setting& hold : table.ItemsOf("hold")) {
    hold.AllowOnly({"link", "xyz", "rpy", "vary"});
    const Setting name = hold.Require("link");
    const int link = ReadFrame(name, cell);
    if (RigidRoot(cell, link) == RigidRoot(cell, task.frame)) {
      name.Expected("a link that a joint moves relative to the task's frame");
    }
    if (std::ranges::count(task.holds, link, &TaskSettings::Hold::link) > 0) {
      name.Expected("a link that no other hold names");
    }
    task.holds.push_back({link, ReadPoseRange(hold)});
  }
  if (task.holds.empty())
    table.Fail("holds no tool; add a [[sampler.hold]] table with a link and its pose");
  return task;
}

RareSettings ReadRare(const Setting& table, const Cell& cell) {
  auto rare = ReadCounted<RareSettings>(table, {"particles", "envelope", "bodies"});
  rare.particles = ReadSmallCount(table, "particles", rare.particles, 20, 100'000);
  rare.worst_case = table.Or("envelope", "nominal").Choice({"nominal", "worst_case"}) != "nominal";
  if (const auto bodies = table.Find("bodies")) {
    const std::vector<int> pairs = ReadPairPattern(*bodies, cell);
    if (pairs.size() > 1) bodies->Expected("one pair; leave it out to estimate for all pairs");
    rare.pair = pairs.front();
  }
  return rare;
}

SamplerSettings ReadSampler(const Setting& table, const Cell& cell) {
  if (!table.Find("kind"))
    table.AllowOnly({"kind", "count", "step", "bases", "file", "bodies", "hold"});
  const std::string kind = table.Require("kind").Choice(
      {RandomSettings::kKind, SweepSettings::kKind, ListSettings::kKind, BoundarySettings::kKind,
       HuntSettings::kKind, CornersSettings::kKind, SingularSettings::kKind, TaskSettings::kKind,
       SobolSettings::kKind, RareSettings::kKind});
  if (kind == SweepSettings::kKind) return ReadSweep(table);
  if (kind == ListSettings::kKind) return ReadList(table);
  if (kind == BoundarySettings::kKind) return ReadBoundary(table, cell);
  if (kind == HuntSettings::kKind) return ReadHunt(table, cell);
  if (kind == CornersSettings::kKind) return ReadCorners(table);
  if (kind == SingularSettings::kKind) return ReadSingular(table, cell);
  if (kind == TaskSettings::kKind) return ReadTask(table, cell);
  if (kind == SobolSettings::kKind) return ReadCounted<SobolSettings>(table);
  if (kind == RareSettings::kKind) return ReadRare(table, cell);
  return ReadCounted<RandomSettings>(table);
}

SearchSettings ReadSearch(const Setting& table) {
  table.AllowOnly({"near", "joint_bin", "linear_bin", "pair_bins", "shrink"});
  SearchSettings search;
  search.near = table.Or("near", search.near).Length();
  search.joint_bin = ReadStep(table, "joint_bin", search.joint_bin, Dimension::kAngle);
  search.linear_bin = ReadStep(table, "linear_bin", search.linear_bin, Dimension::kLength);
  search.pair_bins =
      ReadSmallCount(table, "pair_bins", search.pair_bins, 1, SearchSettings::kMostPairBins);
  search.shrink = table.Or("shrink", search.shrink).Flag();
  return search;
}

CoverageLimits ReadCoverageLimits(const Setting& table, const Cell& cell) {
  table.AllowOnly(
      {"min_joint_bins", "min_joint_pair_bins", "min_pairs_near", "samples_per_pair", "exempt"});
  const auto share = [&](std::string_view key) -> std::optional<double> {
    const std::optional<Setting> value = table.Find(key);
    return value ? std::optional(value->Share()) : std::nullopt;
  };
  CoverageLimits limits;
  limits.min_joint_bins = share("min_joint_bins");
  limits.min_joint_pair_bins = share("min_joint_pair_bins");
  limits.min_pairs_near = share("min_pairs_near");
  limits.samples_per_pair = table.Or("samples_per_pair", limits.samples_per_pair).Count(1);
  for (const Setting& patterns : table.ItemsOf("exempt")) {
    std::ranges::copy(ReadPairPattern(patterns, cell), std::back_inserter(limits.exempt_pairs));
  }
  return limits;
}

}  // namespace

void ReadSearchTables(const Setting& top, Campaign& campaign) {
  for (const Setting& table : top.ItemsOf("sampler")) {
    campaign.samplers.push_back(ReadSampler(table, campaign.cell));
  }
  SearchSettings search = ReadSearch(top.Section("search"));
  if (const auto limits = top.Section("acceptance").Find("coverage")) {
    search.coverage = ReadCoverageLimits(*limits, campaign.cell);
  }
  campaign.search = std::make_shared<SearchSettings>(std::move(search));
}

}  // namespace nearmiss

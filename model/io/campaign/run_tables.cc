#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "base/named.h"
#include "base/text.h"
#include "model/io/campaign/tables.h"
#include "model/io/campaign/unused_keys.h"
#include "model/io/cell_names.h"
#include "model/io/table/joint_table.h"
#include "model/settings/proof_settings.h"
#include "model/settings/search_settings.h"

namespace nearmiss {
namespace {

// Metres. A cylinder of 1 m radius then has some 28,000 triangles.
constexpr double kFinestTessellation = 1e-7;

std::string ReadDate(const Setting& setting) {
  std::string text = setting.Text();
  const auto number = [&](std::size_t first, std::size_t count) {
    const std::string digits = text.substr(first, count);
    return digits.find_first_not_of("0123456789") == std::string::npos ? std::stoi(digits) : 0;
  };
  if (text.size() != 10 || text[4] != '-' || text[7] != '-' || number(0, 4) == 0 ||
      !(std::chrono::year(number(0, 4)) / number(5, 2) / number(8, 2)).ok()) {
    setting.Expected("a date such as 2030-06-30");
  }
  return text;
}

std::optional<double> ReadLimit(const Setting& table, const LimitKey& key) {
  std::optional<Setting> value = table.Find(key.name);
  if (key.fallback) {
    value = key.dimension ? table.Or(key.name, *key.fallback)
                          : table.Or(key.name, static_cast<std::int64_t>(*key.fallback));
  }
  if (!value) return std::nullopt;
  if (!key.dimension) return value->Count(0);
  return key.dimension == Dimension::kRatio ? value->Share()
                                            : value->Quantity(*key.dimension, Sign::kNotNegative);
}

Waiver ReadWaiver(const Setting& table) {
  table.AllowOnly({"finding", "max_shortfall", "reason", "expires", "phase", "checker"});
  Waiver waiver{table.Require("finding").Text(), std::nullopt, table.Require("reason").Text(),
                ReadDate(table.Require("expires"))};
  if (Trim(waiver.reason).empty()) table.Require("reason").Expected("a reason");
  const Setting shortfall = table.Require("max_shortfall");
  if (!shortfall.IsText() || shortfall.Text() != "any") waiver.max_shortfall = shortfall.Length();
  return waiver;
}

SearchSettings ReadSearch(const Setting& table) {
  table.AllowOnly({"near", "joint_bin", "linear_bin", "pair_bins", "shrink", "study_queries",
                   "study_queries_per_sample", "study_time", "apart_boxes",
                   "apart_boxes_per_sample"});
  SearchSettings search;
  search.near = table.Or("near", search.near).Length();
  search.joint_bin = table.Or("joint_bin", search.joint_bin).Step(Dimension::kAngle);
  search.linear_bin = table.Or("linear_bin", search.linear_bin).Step(Dimension::kLength);
  search.pair_bins = static_cast<int>(table.Or("pair_bins", std::int64_t{search.pair_bins})
                                          .Count(1, SearchSettings::kMostPairBins));
  search.shrink = table.Or("shrink", search.shrink).Flag();
  // Their defaults stay out of the resolved text, so that it equals that of earlier logs.
  if (const auto queries = table.Find("study_queries")) search.study_queries = queries->Count(0);
  if (const auto queries = table.Find("study_queries_per_sample"))
    search.study_queries_per_sample = queries->Quantity(Dimension::kRatio, Sign::kNotNegative);
  if (const auto time = table.Find("study_time"))
    search.study_time = time->Quantity(Dimension::kTime, Sign::kNotNegative);
  if (const auto boxes = table.Find("apart_boxes")) search.apart_boxes = boxes->Count(0);
  if (const auto boxes = table.Find("apart_boxes_per_sample"))
    search.apart_boxes_per_sample = boxes->Quantity(Dimension::kRatio, Sign::kNotNegative);
  return search;
}

CoverageLimits ReadCoverageLimits(const Setting& table, const Cell& cell) {
  table.AllowOnly(
      {"min_joint_bins", "min_joint_pair_bins", "min_pairs_near", "samples_per_pair", "exempt"});
  CoverageLimits limits;
  if (const auto share = table.Find("min_joint_bins")) limits.min_joint_bins = share->Share();
  if (const auto share = table.Find("min_joint_pair_bins"))
    limits.min_joint_pair_bins = share->Share();
  if (const auto share = table.Find("min_pairs_near")) limits.min_pairs_near = share->Share();
  limits.samples_per_pair = table.Or("samples_per_pair", limits.samples_per_pair).Count(1);
  for (const Setting& patterns : table.ItemsOf("exempt")) {
    std::ranges::copy(ReadPairPattern(patterns, cell), std::back_inserter(limits.exempt_pairs));
  }
  return limits;
}

constexpr std::int64_t kLargestShapeBudget = 10'000;

void ReadFit(const Setting& table, FitSettings& fit, FitJobSettings& job, const Cell& cell) {
  table.AllowOnly({"max_shapes", "max_faces", "least_gain", "round_excess", "shapes", "tolerance",
                   "budget", "samples", "urdf_capsules"});
  const auto count = [&](std::string_view key, int fallback, int least) {
    return static_cast<int>(table.Or(key, std::int64_t{fallback}).Count(least, 256));
  };
  fit.max_shapes = count("max_shapes", fit.max_shapes, 1);
  fit.max_faces = count("max_faces", fit.max_faces, 6);
  fit.least_gain = table.Or("least_gain", fit.least_gain).Share();
  fit.round_excess = table.Or("round_excess", fit.round_excess).Share();
  if (const auto shapes = table.Find("shapes")) {
    fit.shapes = ReadNamed<FitShapes>(*shapes, std::array{"hybrid", "spheres", "capsules"});
  }
  if (const auto tolerance = table.Find("tolerance")) {
    fit.tolerance = tolerance->Length(Sign::kPositive);
  }
  if (const auto budget = table.Find("budget")) {
    fit.budget = static_cast<int>(budget->Count(1, kLargestShapeBudget));
    for (int robot = 0; robot < std::ssize(cell.robots); ++robot) {
      const auto links = std::ranges::count_if(cell.bodies, [&](const Body& body) {
        return body.robot == robot && body.kind == BodyKind::kLink;
      });
      if (links <= *fit.budget) continue;
      budget->Expected(
          fmt::format("at least {}, a shape for each link of \"{}\"", links, cell.robots[robot]));
    }
  }
  if (const auto samples = table.Find("samples")) job.samples = samples->Count(100, 100'000'000);
  if (const auto capsules = table.Find("urdf_capsules")) job.urdf_capsules = capsules->Flag();
}

// Defaults are not written into the resolved text, since most runs make no proof.
void ReadProof(const Setting& table, ProofSettings& proof) {
  table.AllowOnly({"patches", "boxes", "hunt_queries", "time_limit", "checker_rounding"});
  if (const auto patches = table.Find("patches")) proof.patches = patches->Count(1);
  if (const auto boxes = table.Find("boxes")) proof.boxes = boxes->Count(1);
  if (const auto queries = table.Find("hunt_queries")) proof.hunt_queries = queries->Count(0);
  if (const auto limit = table.Find("time_limit")) {
    proof.time_limit = limit->Quantity(Dimension::kTime, Sign::kPositive);
  }
  if (const auto rounding = table.Find("checker_rounding")) {
    proof.checker_rounding = rounding->Length();
  }
}

RobotFiles FilesOf(const Setting& robot) {
  const auto path = [&](std::string_view key) {
    const std::optional<Setting> file = robot.Find(key);
    return file ? file->Path() : std::filesystem::path();
  };
  return {path("urdf"), path("srdf"), robot.Pose()};
}

}  // namespace

void ReadOracle(const Setting& table, OracleSettings& oracle) {
  table.AllowOnly({"clearance", "distance_cap", "cylinder_tolerance", "audit_share"});
  oracle.clearance = table.Or("clearance", oracle.clearance).Length();
  oracle.distance_cap =
      table.Or("distance_cap", std::min(oracle.clearance + oracle.distance_cap, kLargestLength))
          .Length();
  const Setting tolerance = table.Or("cylinder_tolerance", oracle.cylinder_tolerance);
  oracle.cylinder_tolerance = tolerance.Length();
  if (oracle.cylinder_tolerance < kFinestTessellation) tolerance.Expected("at least 0.1 um");
  oracle.audit_share = table.Or("audit_share", oracle.audit_share).Share();
}

void ReadLog(const Setting& table, LogSettings& log) {
  table.AllowOnly({"keep", "rows_per_group", "near_miss", "checkpoint"});
  const std::string keep = table.Or("keep", "all").Choice({"all", "findings", "sample"});
  log.keep_all = keep == "all";
  log.is_bounded = keep == "sample";
  if (log.is_bounded) {
    constexpr std::int64_t kMostRowsPerGroup = 1000;  // They are saved at every checkpoint.
    log.rows_per_group = table.Or("rows_per_group", log.rows_per_group).Count(1, kMostRowsPerGroup);
  } else {
    NoteUnusedKeys(table, {"rows_per_group"}, "log.keep is not \"sample\"");
  }
  log.near_miss = table.Or("near_miss", log.near_miss).Length();
  log.checkpoint =
      table.Or("checkpoint", log.checkpoint).Quantity(Dimension::kTime, Sign::kNotNegative);
}

MeasurementSettings ReadMeasurement(const Setting& table, const Cell& cell) {
  table.AllowOnly({"file", "uncertainty", "phase"});
  const std::filesystem::path file = table.Require("file").InputPath();
  const JointTable rows(file, cell.joints, "clearance", table.inputs().tied_joints);
  for (const char* column : {"clearance", "body_a", "body_b"}) (void)rows.Require(column);
  AssumeNotes(rows.Notes(), table.inputs());
  return {file, table.Or("uncertainty", MeasurementSettings{}.uncertainty).Length()};
}

AcceptanceSettings ReadAcceptance(const Setting& table, const std::vector<LimitKey>& limits) {
  std::vector<std::string> keys = NamesOf(limits);
  keys.insert(keys.end(), {"waiver", "coverage", "motion", "require_proof"});
  table.AllowOnly(keys);

  AcceptanceSettings acceptance;
  for (const LimitKey& key : limits) {
    if (const std::optional<double> limit = ReadLimit(table, key))
      acceptance.limits[key.name] = *limit;
  }
  for (const Setting& item : table.ItemsOf("waiver")) {
    Waiver waiver = ReadWaiver(item);
    if (std::ranges::count(acceptance.waivers, waiver.finding, &Waiver::finding) > 0) {
      item.Require("finding").Expected("a finding that no other waiver names");
    }
    acceptance.waivers.push_back(std::move(waiver));
  }
  return acceptance;
}

SearchSettings ReadSearchTables(const Setting& top, const Cell& cell) {
  SearchSettings search = ReadSearch(top.Section("search"));
  if (const auto limits = top.Section("acceptance").Find("coverage"))
    search.coverage = ReadCoverageLimits(*limits, cell);
  return search;
}

void ReadProofTables(const Setting& top, const Cell& cell, FitSettings& fit, ProofSettings& proof) {
  ReadFit(top.Section("fit"), fit, proof.fit_job, cell);
  if (const auto table = top.Find("proof")) ReadProof(*table, proof);
  if (const auto required = top.Section("acceptance").Find("require_proof")) {
    proof.required = required->Flag();
  }
  for (const Setting& robot : top.ItemsOf("robot")) proof.fit_job.robots.push_back(FilesOf(robot));
}

}  // namespace nearmiss

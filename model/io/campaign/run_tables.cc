#include "model/io/campaign/run_tables.h"

#include <algorithm>
#include <chrono>

#include "base/named.h"
#include "base/text.h"
#include "model/io/campaign/unused_keys.h"
#include "model/io/table/joint_table.h"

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

}  // namespace nearmiss

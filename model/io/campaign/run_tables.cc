#include "model/io/campaign/run_tables.h"

#include <algorithm>
#include <chrono>

#include "base/text.h"
#include "model/io/campaign/checker_table.h"

namespace nearmiss {
namespace {

// Metres. A cylinder of 1 m radius then has some 28,000 triangles.
constexpr double kFinestTessellation = 1e-7;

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
  table.AllowOnly({"keep", "near_miss", "checkpoint"});
  log.keep_all =
      table.Or("keep", log.keep_all ? "all" : "findings").Choice({"all", "findings"}) == "all";
  log.near_miss = table.Or("near_miss", log.near_miss).Length();
  log.checkpoint =
      table.Or("checkpoint", log.checkpoint).Quantity(Dimension::kTime, Sign::kNotNegative);
}

MeasurementSettings ReadMeasurement(const Setting& table) {
  table.AllowOnly({"file", "uncertainty"});
  const Setting file = table.Require("file");
  table.inputs().Record(file.Path(), file.place());
  return {file.Path(), table.Or("uncertainty", MeasurementSettings{}.uncertainty).Length()};
}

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

Waiver ReadWaiver(const Setting& table) {
  table.AllowOnly({"finding", "max_shortfall", "reason", "expires"});
  Waiver waiver{table.Require("finding").Text(), std::nullopt, table.Require("reason").Text(),
                ReadDate(table.Require("expires"))};
  if (Trim(waiver.reason).empty()) table.Require("reason").Expected("a reason");
  const Setting shortfall = table.Require("max_shortfall");
  if (!shortfall.IsText() || shortfall.Text() != "any") waiver.max_shortfall = shortfall.Length();
  return waiver;
}

void ReadAcceptance(const Setting& table, AcceptanceSettings& acceptance) {
  table.AllowOnly({"max_false_negatives", "max_masked_misses", "max_miss_probability",
                   "max_false_positive_rate", "max_overstatement", "min_samples", "min_hazards",
                   "min_clear_samples", "max_mean_latency", "max_p999_latency", "max_worst_latency",
                   "waiver", "coverage", "motion", "require_proof"});
  const auto count = [&](std::string_view key, std::int64_t& value) {
    value = table.Or(key, value).Count(0);
  };
  count("max_false_negatives", acceptance.max_false_negatives);
  count("max_masked_misses", acceptance.max_masked_misses);
  count("min_samples", acceptance.min_samples);
  count("min_hazards", acceptance.min_hazards);
  count("min_clear_samples", acceptance.min_clear_samples);

  const auto limit = [&](std::string_view key, Dimension dimension) -> std::optional<double> {
    const std::optional<Setting> value = table.Find(key);
    if (!value) return std::nullopt;
    return dimension == Dimension::kRatio ? value->Share()
                                          : value->Quantity(dimension, Sign::kNotNegative);
  };
  acceptance.max_miss_probability = limit("max_miss_probability", Dimension::kRatio);
  acceptance.max_false_positive_rate = limit("max_false_positive_rate", Dimension::kRatio);
  acceptance.max_overstatement = limit("max_overstatement", Dimension::kLength);
  acceptance.max_mean_latency = limit("max_mean_latency", Dimension::kTime);
  acceptance.max_p999_latency = limit("max_p999_latency", Dimension::kTime);
  acceptance.max_worst_latency = limit("max_worst_latency", Dimension::kTime);

  for (const Setting& item : table.ItemsOf("waiver")) {
    Waiver waiver = ReadWaiver(item);
    if (std::ranges::count(acceptance.waivers, waiver.finding, &Waiver::finding) > 0) {
      item.Require("finding").Expected("a finding that no other waiver names");
    }
    acceptance.waivers.push_back(std::move(waiver));
  }
}

}  // namespace

void ReadRunTables(const Setting& top, Campaign& campaign) {
  ReadChecker(top.Section("checker"), campaign.checker);
  ReadOracle(top.Section("oracle"), campaign.oracle);
  ReadLog(top.Section("log"), campaign.log);
  for (const Setting& table : top.ItemsOf("measurement"))
    campaign.measurements.push_back(ReadMeasurement(table));
  ReadAcceptance(top.Section("acceptance"), campaign.acceptance);
}

}  // namespace nearmiss

#include "model/io/search_tables.h"

namespace nearmiss {

namespace {

// Radians or metres. It keeps a joint's steps countable.
constexpr double kFinestStep = 1e-9;

SweepSettings ReadSweep(const Setting& table) {
  table.AllowOnly({"kind", "step", "linear_step", "bases", "resolution"});
  const auto step = [&](std::string_view key, double fallback, Dimension dimension) {
    const Setting setting = table.Or(key, fallback);
    const double value = setting.Quantity(dimension, Sign::kPositive);
    if (value < kFinestStep) setting.Expected("at least 1e-9");
    return value;
  };
  SweepSettings sweep;
  sweep.step = step("step", sweep.step, Dimension::kAngle);
  sweep.linear_step = step("linear_step", sweep.linear_step, Dimension::kLength);
  sweep.resolution = step("resolution", sweep.resolution, Dimension::kAngle);
  sweep.bases = table.Or("bases", sweep.bases).Count(1);
  return sweep;
}

SamplerSettings ReadSampler(const Setting& table) {
  if (!table.Find("kind")) table.AllowOnly({"kind", "count", "step", "bases", "file"});
  const std::string kind = table.Require("kind").Choice(
      {RandomSettings::kKind, SweepSettings::kKind, ListSettings::kKind});
  if (kind == SweepSettings::kKind) return ReadSweep(table);
  if (kind == RandomSettings::kKind) {
    table.AllowOnly({"kind", "count"});
    return RandomSettings{table.Or("count", RandomSettings{}.count).Count(1)};
  }
  table.AllowOnly({"kind", "file"});
  const Setting file = table.Require("file");
  table.inputs().Record(file.Path(), file.place());
  return ListSettings{file.Path()};
}

}  // namespace

void ReadSearchTables(const Setting& top, Campaign& campaign) {
  for (const Setting& table : top.ItemsOf("sampler")) {
    campaign.samplers.push_back(ReadSampler(table));
  }
}

}  // namespace nearmiss

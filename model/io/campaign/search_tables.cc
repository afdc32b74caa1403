#include "model/io/campaign/search_tables.h"

#include <algorithm>

#include "model/io/cell_names.h"
#include "model/settings/search_settings.h"

namespace nearmiss {
namespace {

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

SearchSettings ReadSearchTables(const Setting& top, const Cell& cell) {
  SearchSettings search = ReadSearch(top.Section("search"));
  if (const auto limits = top.Section("acceptance").Find("coverage"))
    search.coverage = ReadCoverageLimits(*limits, cell);
  return search;
}

}  // namespace nearmiss

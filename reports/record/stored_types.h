#pragma once

#include "reports/record/json_types.h"

namespace nearmiss {

// What record_json.cc stores, for the files that save a run's state.

void to_json(nlohmann::json& json, const DistanceGrid& value);
void from_json(const nlohmann::json& json, DistanceGrid& value);
void to_json(nlohmann::json& json, const Finding& value);
void from_json(const nlohmann::json& json, Finding& value);
void to_json(nlohmann::json& json, const Latency& value);
void from_json(const nlohmann::json& json, Latency& value);
void to_json(nlohmann::json& json, const RunRecord& value);
void from_json(const nlohmann::json& json, RunRecord& value);
void to_json(nlohmann::json& json, const Statistics& value);
void from_json(const nlohmann::json& json, Statistics& value);
void to_json(nlohmann::json& json, const SweepStrip& value);
void from_json(const nlohmann::json& json, SweepStrip& value);

}  // namespace nearmiss

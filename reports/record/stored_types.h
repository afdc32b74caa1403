#pragma once

#include "reports/record/json_types.h"

namespace nearmiss {

// What record_json.cc stores, for the files that save a run's state.

void from_json(const nlohmann::json&, AcceptanceSettings&);
void to_json(nlohmann::json&, const DistanceGrid&);
void from_json(const nlohmann::json&, DistanceGrid&);
void to_json(nlohmann::json&, const DocumentSettings&);
void from_json(const nlohmann::json&, DocumentSettings&);
void to_json(nlohmann::json&, const Finding&);
void from_json(const nlohmann::json&, Finding&);
void to_json(nlohmann::json&, const Latency&);
void from_json(const nlohmann::json&, Latency&);
void to_json(nlohmann::json&, const PartRecord&);
void from_json(const nlohmann::json&, PartRecord&);
void to_json(nlohmann::json&, const Statistics&);
void from_json(const nlohmann::json&, Statistics&);
void to_json(nlohmann::json&, const SweepStrip&);
void from_json(const nlohmann::json&, SweepStrip&);

}  // namespace nearmiss

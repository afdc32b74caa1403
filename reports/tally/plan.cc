#include "reports/tally/plan.h"

#include <fmt/core.h>

#include <random>

#include "base/bytes.h"
#include "reports/record/stored_types.h"

namespace nearmiss {

NEARMISS_JSON(Waiver, finding, max_shortfall, reason, expires)

/// Each limit stands under its key, beside the waivers.
void to_json(nlohmann::json& json, const AcceptanceSettings& acceptance) {
  json = acceptance.limits;
  json["waivers"] = acceptance.waivers;
}

void from_json(const nlohmann::json& json, AcceptanceSettings& acceptance) {
  ReadMember(json, "waivers", acceptance.waivers);
  for (const auto& [key, value] : json.items()) {
    if (value.is_number()) acceptance.limits[key] = value;
  }
}

NEARMISS_JSON(Doubt, problem, remedy, campaign_lines)
NEARMISS_JSON(PlannedPart, record, acceptance, doubts, checker_cap, most_studies, search)
NEARMISS_JSON(Plan, parts, scenario_units, motion, is_shard, run, generation)

std::int64_t Plan::Units(int part, int sampler) const {
  if (sampler == kScenarios) return part == 0 ? scenario_units : 0;
  return parts.at(part).record.statistics.samplers.at(sampler).units;
}

std::int64_t Plan::FirstUnit(int sampler) const {
  // Samplers start at different shards, so that those of a few units spread out too.
  const Shard& shard = first().shard;
  return (shard.index + sampler - kScenarios) % shard.count;
}

std::int64_t Plan::UnitsOfShard(int part, int sampler) const {
  const std::int64_t stride = first().shard.count;
  return (Units(part, sampler) - FirstUnit(sampler) + stride - 1) / stride;
}

void Plan::SetShard(const std::optional<Shard>& shard) {
  is_shard = shard.has_value();
  for (PlannedPart& part : parts) part.record.shard = shard.value_or(Shard());
}

std::string NewRunName() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::string SavePlan(const Plan& plan) {
  ByteWriter out;
  out.PutAll(Pack(plan));
  for (const PlannedPart& part : plan.parts) {
    out.Put(static_cast<std::uint64_t>(part.record.cell.meshes.size()));
    for (const DisplayMesh& mesh : part.record.cell.meshes) {
      out.PutAll(mesh.vertices);
      out.PutAll(mesh.triangles);
    }
  }
  return std::move(out.bytes);
}

Plan LoadPlan(std::string_view bytes) {
  try {
    ByteReader in{bytes};
    std::string packed;
    in.TakeAll(packed);
    Plan plan = Unpack(packed);
    for (PlannedPart& part : plan.parts) {
      for (auto meshes = in.Take<std::uint64_t>(); meshes > 0; --meshes) {
        DisplayMesh& mesh = part.record.cell.meshes.emplace_back();
        in.TakeAll(mesh.vertices);
        in.TakeAll(mesh.triangles);
      }
    }
    if (plan.parts.empty() || plan.first().shard.count < 1) throw std::out_of_range("it is empty");
    return plan;
  } catch (const std::exception& error) {
    throw std::runtime_error(std::string("its plan cannot be read: ") + error.what());
  }
}

}  // namespace nearmiss

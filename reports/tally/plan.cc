#include "reports/tally/plan.h"

#include <fmt/core.h>

#include <random>

#include "base/bytes.h"
#include "reports/record/stored_types.h"

namespace nearmiss {

NEARMISS_JSON(PlannedPart, record, checker_cap, most_studies, search, scenario_units, motion)
NEARMISS_JSON(Plan, parts, is_shard, run, generation)

namespace {

/// An older plan kept each part's criteria and doubts beside its record.
void MoveIntoRecord(const nlohmann::json& older, PartRecord& record) {
  if (record.acceptance) return;
  older.at("acceptance").get_to(record.acceptance.emplace());
  for (const nlohmann::json& doubt : older.at("doubts")) {
    record.assumptions.push_back(Open("older-log", {doubt.at("problem").get<std::string>()},
                                      doubt.at("problem"), doubt.at("remedy"),
                                      doubt.at("campaign_lines")));
  }
}

}  // namespace

std::int64_t Plan::Units(int part, int sampler) const {
  if (sampler == kScenarios) return parts.at(part).scenario_units;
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
    const nlohmann::json json = Unpack(packed);
    Plan plan = json;
    for (std::size_t i = 0; i < plan.parts.size(); ++i) {
      PlannedPart& part = plan.parts[i];
      MoveIntoRecord(json.at("parts").at(i), part.record);
      for (auto meshes = in.Take<std::uint64_t>(); meshes > 0; --meshes) {
        DisplayMesh& mesh = part.record.cell.meshes.emplace_back();
        in.TakeAll(mesh.vertices);
        in.TakeAll(mesh.triangles);
      }
    }
    if (plan.parts.empty() || plan.first().shard.count < 1) throw std::out_of_range("it is empty");
    // An older plan has the scenarios of its first part alone, beside the parts.
    ReadMember(json, "scenario_units", plan.parts.front().scenario_units);
    ReadMember(json, "motion", plan.parts.front().motion);
    return plan;
  } catch (const std::exception& error) {
    throw std::runtime_error(std::string("its plan cannot be read: ") + error.what());
  }
}

}  // namespace nearmiss

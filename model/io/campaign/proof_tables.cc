#include "model/io/campaign/proof_tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/settings/proof_settings.h"

namespace nearmiss {

namespace {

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
    const std::string kind = shapes->Choice({"hybrid", "spheres", "capsules"});
    if (kind == "spheres") fit.shapes = FitShapes::kSpheres;
    if (kind == "capsules") fit.shapes = FitShapes::kCapsules;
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

void ReadProofTables(const Setting& top, const Cell& cell, FitSettings& fit, ProofSettings& proof) {
  ReadFit(top.Section("fit"), fit, proof.fit_job, cell);
  if (const auto table = top.Find("proof")) ReadProof(*table, proof);
  if (const auto required = top.Section("acceptance").Find("require_proof")) {
    proof.required = required->Flag();
  }
  for (const Setting& robot : top.ItemsOf("robot")) proof.fit_job.robots.push_back(FilesOf(robot));
}

}  // namespace nearmiss

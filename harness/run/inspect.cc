#include "harness/run/inspect.h"

#include "base/quoting.h"
#include "base/supervision.h"
#include "harness/judge/new_record.h"
#include "harness/judge/prepared_cell.h"
#include "harness/output/output.h"
#include "model/export/xml_editing.h"
#include "model/io/campaign/pair_entries.h"
#include "model/settings/model_layout.h"
#include "oracles/exact/kinematics.h"
#include "reports/chapters/inspection.h"

namespace nearmiss {
namespace {

TipPose TipPoseOf(const std::string& link, const char* frame, const Eigen::Isometry3d& X_FT) {
  // At a pitch of 90°, the rounding of cos(90°) would decide the roll and the yaw.
  constexpr double kRoundedZero = 1e-12;
  const Eigen::Vector3d rpy = RollPitchYaw(
      X_FT.linear().unaryExpr([](double x) { return std::abs(x) < kRoundedZero ? 0.0 : x; }));
  const Eigen::Vector3d p_FT = X_FT.translation();
  return {link, frame, {p_FT.x(), p_FT.y(), p_FT.z()}, {rpy.x(), rpy.y(), rpy.z()}};
}

InspectedFrames FramesOf(const Campaign& campaign) {
  const Cell& cell = campaign.cell;
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(cell, std::vector<double>(cell.joints.size()), X_WL);
  InspectedFrames frames;
  for (std::size_t robot = 0; robot < cell.robots.size(); ++robot) {
    const ModelLayout& layout = *campaign.notes.layouts.at(robot);
    if (!layout.dh_convention.empty())
      frames.dh_conventions.push_back({cell.robots[robot], layout.dh_convention});
    std::set<int> tips(layout.links.begin(), layout.links.end());
    for (const int link : layout.links) tips.erase(cell.links[link].parent);
    for (const int tip : tips) {
      if (RigidRoot(cell, tip) == 0) continue;
      const std::string& name = cell.links[tip].name;
      frames.tips.push_back(TipPoseOf(name, "the world", X_WL[tip]));
      // A data sheet gives it in the robot's own frame.
      if (!layout.X_WM.matrix().isIdentity())
        frames.tips.push_back(TipPoseOf(name, "its base", layout.X_WM.inverse() * X_WL[tip]));
    }
  }
  return frames;
}

/// A bare robot's campaign allows the pairs that always touch, but nobody has declared those.
void MarkAlwaysTouching(const CellNotes& notes, std::vector<PairRow>& rows) {
  for (PairRow& row : rows) {
    if (row.status == "allow" && notes.always_touching.contains({row.bodies[0], row.bodies[1]}))
      row = {row.bodies, kAssumedStatus, "always touching"};
  }
}

}  // namespace

void InspectParts(CampaignParts parts, std::ostream& text) {
  for (Campaign& campaign : parts) {
    CompleteModels(campaign);
    PartRecord record = BeginRecord(campaign, MakeSamplers(campaign));
    for (const Assumption& open : Blocking(record.assumptions, Stake::kRun))
      record.warnings.push_back(open.text + " That makes a run inconclusive.");
    Warn(record.warnings);
    if (!record.PartName().empty()) text << "== " << Printable(record.PartName()) << " ==\n";
    text << RenderInspection(record, FramesOf(campaign));
  }
}

std::int64_t ExportPairs(const CampaignParts& parts, const std::filesystem::path& file) {
  std::vector<std::pair<std::string, std::vector<PairRow>>> of_parts;
  for (const Campaign& part : parts) {
    ThrowIfCancelled();
    of_parts.emplace_back(part.phase, PairRowsOf(part.resolved_text, part.cell));
    MarkAlwaysTouching(part.notes, of_parts.back().second);
  }
  const std::vector<PairRow> rows = JoinPairRows(of_parts);
  Output::WriteNamed(file, InputPaths(parts.front().file, parts.front().inputs),
                     [&](std::ostream& stream) { stream << PairCsvText(rows); });
  return std::ssize(rows);
}

}  // namespace nearmiss

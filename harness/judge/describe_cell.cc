#include "harness/judge/describe_cell.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/figures.h"
#include "model/geometry/mesh.h"
#include "model/geometry/mesh_statistics.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {
namespace {

std::string JoinDistinct(const std::vector<std::string>& items) {
  std::vector<std::string> distinct;
  for (const std::string& item : items) {
    if (std::ranges::count(distinct, item) == 0) distinct.push_back(item);
  }
  return fmt::to_string(fmt::join(distinct, " and "));
}

/// Empty if no scenario has a monitor.
std::string MonitorInWords(const MotionSettings* motion) {
  if (motion == nullptr || !motion->HasMonitoredScenario()) return "";
  return fmt::format("the {} monitor",
                     kMonitorKindNames.at(static_cast<std::size_t>(motion->source.kind)));
}

std::string Subject(const Campaign& campaign) {
  const char* unnamed =
      campaign.checker.IsUsersOwn() ? "its own model" : "a model that nearmiss fitted (self-test)";
  std::vector<std::string> models;
  std::vector<std::string> truths;
  for (const RobotSources& sources : campaign.notes.sources) {
    models.push_back(sources.model.empty() ? unnamed : sources.model);
    truths.push_back(sources.truth);
  }
  std::string tested = campaign.checker.kind->describe(campaign.checker);
  const std::string monitor = MonitorInWords(campaign.motion.get());
  if (campaign.samplers.empty() && campaign.motion && !campaign.motion->HasCheckerScenario()) {
    if (monitor.empty())
      return "the given trajectories, and no checker, against " + JoinDistinct(truths);
    tested = monitor;
  } else if (!monitor.empty()) {
    tested += " and " + monitor;
  }
  return fmt::format("{} with {}, against {}", tested, JoinDistinct(models), JoinDistinct(truths));
}

/// The index in kPairClasses.
int ClassOf(const Cell& cell, const Pair& pair) {
  const Body& a = cell.bodies[pair.a];
  const Body& b = cell.bodies[pair.b];
  if (a.kind == BodyKind::kPayload || b.kind == BodyKind::kPayload) return 3;
  if (a.kind == BodyKind::kObstacle || b.kind == BodyKind::kObstacle) return 2;
  return a.robot == b.robot ? 0 : 1;
}

/// The nearest earlier body on the way to the world, which carries none.
int ParentOf(const Cell& cell, std::size_t body) {
  const std::span earlier = std::span(cell.bodies).first(body);
  for (int link = cell.bodies[body].link; link != 0; link = cell.links[link].parent) {
    const auto found = std::ranges::find(earlier, link, &Body::link);
    if (found != earlier.end()) return static_cast<int>(found - earlier.begin());
  }
  return kNone;
}

std::vector<BodyRecord> DescribeBodies(const Cell& cell, double cylinder_tolerance,
                                       std::vector<std::string>& warnings) {
  constexpr std::array kKinds = {"link", "obstacle", "payload"};
  const std::vector<MeshStatistics> statistics = FindMeshStatistics(cell, cylinder_tolerance);
  std::vector<BodyRecord> bodies(cell.bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Body& body = cell.bodies[i];
    bodies[i].name = body.name;
    bodies[i].kind = kKinds.at(static_cast<std::size_t>(body.kind));
    bodies[i].moves = RigidRoot(cell, body.link) != 0;
    bodies[i].fitted = body.fitted && !body.model.empty();
    bodies[i].hollow = !std::ranges::all_of(body.truth, IsSolid, &Shape::geometry);
    bodies[i].triangles = statistics[i].triangles;
    bodies[i].parent = ParentOf(cell, i);
    bodies[i].open_meshes = statistics[i].open_meshes;
    if (statistics[i].fragments.empty()) continue;
    const DetachedFragment& fragment = statistics[i].fragments.front();
    warnings.push_back(
        fmt::format("{}: {} holds a speck of {}, {} from the rest; it counts as truth, so remove "
                    "it from the mesh if it is not real",
                    body.name, fragment.source, CountOf(fragment.triangles, "triangle"),
                    FormatLength(fragment.distance)));
  }
  return bodies;
}

void AssumeOpenMeshes(const CheckerSettings& checker, PartRecord& record) {
  std::vector<std::string> names;
  for (const BodyRecord& body : record.cell.bodies) {
    if (!body.open_meshes.empty()) names.push_back(body.name);
  }
  if (names.empty()) return;
  const std::string text = fmt::format(
      "The meshes of {} have gaps, so they count as surfaces, and a body wholly inside one is not "
      "in contact.",
      fmt::join(names, ", "));
  // The runtime checker's shapes are solids, so it alarms inside all the same.
  if (checker.kind->meshes != MeshUse::kSolidHull) record.warnings.push_back(text);
  record.assumptions.push_back(Declared("open-mesh", std::move(names), text));
}

std::vector<DeflectionTerm> DescribeDeflection(const Cell& cell) {
  std::vector<DeflectionTerm> terms;
  const auto add = [&](const char* term, const std::string& owner, double value) {
    if (value > 0) terms.push_back({fmt::format("{} of {}", term, owner), value});
  };
  for (const Body& body : cell.bodies) add("fixed allowance", body.name, body.fixed_deflection);
  for (const Link& link : cell.links) {
    add("joint error", link.name, link.flex.play);
    add("joint compliance", link.name, link.flex.compliance);
    add("thermal strain", link.name, link.flex.strain);
    add("weight", link.name, link.weight_W.norm());
    if (link.load) {
      add("tip force", link.name, link.load->force);
      add("tip moment", link.name, link.load->moment);
      add("tip offset", link.name, link.load->p_LQ.norm());
    }
    if (const std::optional<Boom>& boom = link.flex.boom) {
      add("boom length", link.name, (boom->p_LEnd - boom->p_LRoot).norm());
      add("bending compliance", link.name, boom->bending_compliance);
      add("torsional compliance", link.name, boom->torsion_compliance);
      add("thermal curvature", link.name, boom->thermal_curvature);
    }
    for (const PoseError& error : link.flex.pose_errors) {
      const bool is_tabulated = !error.table.empty();
      for (const PoseError::Row& row : error.rows) {
        std::string owner = link.name + (is_tabulated ? " in table " + error.table : "");
        if (error.joint != kNone)
          owner += fmt::format(" at {} = {:.12g}", cell.joints[error.joint].name, row.value);
        add(is_tabulated ? "displacement" : "uncertain translation", owner, row.size.shift);
        add(is_tabulated ? "rotation" : "uncertain rotation", owner, row.size.turn);
      }
    }
  }
  return terms;
}

}  // namespace

PartRecord DescribeCampaign(const Campaign& campaign) {
  const Cell& cell = campaign.cell;
  PartRecord record;
  record.name = campaign.name;
  record.phase = campaign.phase;
  record.checker = campaign.checker.name;
  record.keeps_all = campaign.log.keep_all;
  if (campaign.log.is_bounded) record.rows_per_group = campaign.log.rows_per_group;
  record.subject = Subject(campaign);
  record.worst_case_assessed =
      HasDeflection(cell) ||
      (campaign.samplers.empty() && campaign.motion && campaign.motion->HasTrackingError());
  record.distance_cap = campaign.oracle.distance_cap;
  record.cylinder_tolerance = campaign.oracle.cylinder_tolerance;
  record.warnings = campaign.warnings;
  record.assumptions = campaign.assumptions;
  record.acceptance = campaign.acceptance;
  record.document = campaign.document;
  record.chain = campaign.chain;
  record.provenance.seed = campaign.seed;
  record.provenance.arguments = campaign.arguments;
  record.provenance.is_checker_built_in = !campaign.checker.IsUsersOwn();
  record.provenance.campaign_file = std::filesystem::absolute(campaign.file).string();
  record.provenance.campaign_text = campaign.resolved_text;
  for (const InputFile& input : campaign.inputs) {
    record.provenance.inputs.push_back({input.path, input.sha256});
  }
  for (const Joint& joint : cell.joints) {
    record.cell.joints.push_back(
        {joint.name, joint.motion == Motion::kSlides, joint.lower, joint.upper});
  }
  record.cell.bodies = DescribeBodies(cell, campaign.oracle.cylinder_tolerance, record.warnings);
  AssumeOpenMeshes(campaign.checker, record);
  for (const Pair& pair : cell.pairs) {
    record.cell.pairs.push_back({{pair.a, pair.b},
                                 ClassOf(cell, pair),
                                 pair.excluded,
                                 pair.reason,
                                 pair.margin,
                                 pair.clearance,
                                 pair.deflection});
  }
  for (const AllowedPair& pair : cell.allowed)
    record.cell.allowed.push_back({{pair.a, pair.b}, pair.reason});
  record.cell.deflection_terms = DescribeDeflection(cell);
  return record;
}

}  // namespace nearmiss

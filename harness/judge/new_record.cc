#include "harness/judge/new_record.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <hwy/targets.h>
#include <sys/utsname.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <fstream>

#include "base/figures.h"
#include "base/input_error.h"
#include "base/named.h"
#include "base/supervision.h"
#include "base/version.h"
#include "harness/judge/display.h"
#include "harness/judge/truth_digests.h"
#include "harness/load/campaign.h"
#include "model/geometry/mesh.h"
#include "model/geometry/mesh_statistics.h"
#include "model/io/robot/related_files.h"
#include "model/io/table/joint_table.h"
#include "model/settings/motion_settings.h"
#include "oracles/exact/kinematics.h"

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

/// A record with what the campaign itself says: its subject, cell, inputs and warnings. The bodies'
/// poses and display shapes are left to the caller.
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

std::string Processor() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown processor";
}

/// Fills in the program's version, the machine, and the time now.
void RecordEnvironment(Provenance& provenance) {
  utsname system{};
  uname(&system);
  provenance.version = Version();
  provenance.machine = fmt::format("{}, Highway target {}, {} {} on {}", Processor(),
                                   hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()),
                                   system.sysname, system.release, system.machine);
  provenance.threads = tbb::this_task_arena::max_concurrency();
  provenance.started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

/// Its library, or else the files that it is known by, with their hashes.
std::string CheckerBuild(const Campaign& campaign) {
  if (!campaign.checker.build.empty()) return campaign.checker.build;
  if (!campaign.checker.kind->build.empty()) return campaign.checker.kind->build;
  namespace fs = std::filesystem;
  const fs::path folder = campaign.file.parent_path();
  std::vector<fs::path> files = {campaign.checker.file};
  for (const std::string& word : campaign.checker.command) files.push_back(folder / word);
  std::string text;
  for (const InputFile& input : campaign.inputs) {
    const auto is_input = [&](const fs::path& file) {
      std::error_code absent;
      return fs::equivalent(file, folder / input.path, absent);
    };
    if (std::ranges::any_of(files, is_input))
      text += fmt::format("{}{}, SHA-256 {}", text.empty() ? "" : "; ", input.path, input.sha256);
  }
  return text.empty() ? "unknown: the command names no file" : text;
}

int MeasuredPair(const Cell& cell, const JointTable& table, std::size_t row) {
  std::vector<int> bodies;
  for (const char* column : {"body_a", "body_b"}) {
    const std::string name = table.BodyName(row, table.Require(column), cell);
    if (bodies.emplace_back(IndexOf(cell.bodies, name)) == kNone) {
      throw InputError(table.place(row), fmt::format("{} is \"{}\", which is no body; {}", column,
                                                     name, Suggest(name, cell.bodies)));
    }
  }
  const int pair = FindPair(cell, bodies[0], bodies[1]);
  if (pair == kNone) {
    throw InputError(table.place(row),
                     "these bodies are allowed to touch, or rigidly joined, so they have no "
                     "envelope; measure a pair that nearmiss inspect lists");
  }
  return pair;
}

}  // namespace

Samplers MakeSamplers(const Campaign& campaign) {
  Samplers samplers;
  for (int index = 0; index < std::ssize(campaign.samplers); ++index) {
    samplers.push_back(campaign.samplers[index].make(campaign.ContextOfSampler(index)));
  }
  return samplers;
}

void RequireFixedSamples(const std::vector<SamplerSettings>& samplers,
                         const std::filesystem::path& file) {
  for (std::size_t i = 0; i < samplers.size(); ++i) {
    if (!samplers[i].kind->traits.asks_checker) continue;
    throw InputError(
        {file.string()},
        fmt::format("sampler {} ({}) steers by the checker's answers, so its configurations cannot "
                    "be exported and answered elsewhere; {}",
                    i, samplers[i].kind->name,
                    IsRobotFile(file)
                        ? "write a campaign with nearmiss init and remove it there, or name other "
                          "samplers with --set 'sampler=[{kind=\"random\"}]'"
                        : "remove it"));
  }
}

PartRecord BeginRecord(const Campaign& campaign, const Samplers& samplers, bool for_reports) {
  BeginStep("Describing the cell");
  PartRecord record = DescribeCampaign(campaign);
  if (for_reports) record.cell.digests = TruthDigests(campaign.cell, campaign.motion.get());
  RecordEnvironment(record.provenance);
  record.provenance.checker_build = CheckerBuild(campaign);
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(campaign.cell, ZeroPose(campaign.cell), X_WL);
  if (for_reports) AddDisplay(campaign.cell, X_WL, record);
  for (std::size_t i = 0; i < samplers.size(); ++i) {
    record.statistics.samplers.push_back(
        {campaign.samplers[i].kind->name, samplers[i]->planned_samples(), 0, {}});
    for (std::string& warning : samplers[i]->warnings())
      record.warnings.push_back(std::move(warning));
  }
  return record;
}

void AddMeasurements(const PreparedCell& prepared, PartRecord& record) {
  const Cell& cell = prepared.campaign.cell;
  for (const MeasurementSettings& settings : prepared.campaign.measurements) {
    exact::Oracle oracle(prepared.truth, 0);
    const JointTable table(settings.file, cell.joints, "clearance");
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const double measured = table.Quantity(row, table.Require("clearance"), Dimension::kLength);
      if (measured < 0)
        throw InputError(table.place(row), "the clearance is negative; write 0 for contact");
      const int pair = MeasuredPair(cell, table, row);
      const PairTruth truth = oracle.Measure(table.q(row), pair);
      record.measurements.push_back(
          {fmt::format("{}:{}", settings.file.filename().string(), table.place(row).line), pair,
           measured, settings.uncertainty, truth.distance, truth.deflection});
    }
  }
}

}  // namespace nearmiss

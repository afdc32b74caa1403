#include "harness/prove/fit_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/named.h"
#include "base/quoting.h"
#include "base/text.h"
#include "model/export/mjcf_writer.h"
#include "model/export/robot_export.h"
#include "model/export/urdf_variants.h"
#include "model/export/xml_editing.h"
#include "model/io/node.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

constexpr std::array kRobotExtensions = {".urdf", ".srdf", ".yml", ".xrdf", kCuroboUrdfExtension};

Node ValueNode(Node::Scalar value) {
  return {.kind = Node::Kind::kScalar, .scalar = std::move(value)};
}

Node NumbersNode(std::initializer_list<double> numbers) {
  Node list{.kind = Node::Kind::kArray};
  for (const double number : numbers) list.children.push_back(ValueNode(number));
  return list;
}

/// A primitive, as an entry of a list of parts.
Node PartNode(const Shape& shape) {
  Node part;
  const auto set_triple = [&](const char* key, const Eigen::Vector3d& v) {
    part.Set(key, NumbersNode({v.x(), v.y(), v.z()}));
  };
  std::visit(Overloaded{[&](const Sphere& s) { part.Set("sphere", ValueNode(s.radius)); },
                        [&](const Capsule& c) {
                          part.Set("capsule", NumbersNode({c.radius, c.length}));
                        },
                        [&](const Cylinder& c) {
                          part.Set("cylinder", NumbersNode({c.radius, c.length}));
                        },
                        [&](const Box& box) { set_triple("box", box.size); },
                        [](const Mesh&) {
                          throw std::logic_error("a repaired object's model has a mesh");
                        }},
             shape.geometry);
  set_triple("xyz", shape.X_BG.translation());
  set_triple("rpy", RollPitchYaw(shape.X_BG.linear()));
  return part;
}

void SetObjectModel(const Body& body, bool is_default, Node& top) {
  Node* const tables = top.Find(body.kind == BodyKind::kPayload ? "payload" : "obstacle");
  if (tables == nullptr) return;  // A phase adds it.
  for (Node& table : tables->children) {
    if (table.FindOrAdd("name").scalar != Node::Scalar(body.name)) continue;
    table.Remove("model");
    if (is_default) continue;
    Node parts{.kind = Node::Kind::kArray};
    std::ranges::transform(body.model, std::back_inserter(parts.children), PartNode);
    table.Set("model", std::move(parts));
  }
}

/// Makes the paths of the campaign's inputs, and of its packages, lead there from `folder`.
void RebaseInputs(Node& node, bool is_package, const Campaign& campaign, const fs::path& folder) {
  for (Node& child : node.children) {
    RebaseInputs(child, is_package || child.key == "packages", campaign, folder);
  }
  auto* text = std::get_if<std::string>(&node.scalar);
  if (text == nullptr || node.key == "name" || fs::path(*text).is_absolute()) return;
  const fs::path home = fs::absolute(campaign.file).parent_path();
  // A path is relative to the file that it was written in; a command's word, to the campaign's.
  for (const fs::path& from : {fs::current_path() / node.folder, home}) {
    const auto is_it = [&](const InputFile& input) {
      std::error_code absent;
      return fs::equivalent(home / input.path, from / *text, absent);
    };
    if (!is_package && std::ranges::none_of(campaign.inputs, is_it)) continue;
    *text = fs::proximate(from / *text, folder).string();
    return;
  }
}

/// On one line, as the value of a phase's `set`.
std::string InlineToml(const Node& node) {
  if (node.kind == Node::Kind::kScalar) return ToToml(node);
  const bool is_table = node.kind == Node::Kind::kTable;
  const std::string items = JoinedWith(", ", node.children, [&](const Node& child) {
    return (is_table ? TomlQuoted(child.key) + " = " : "") + InlineToml(child);
  });
  return is_table ? "{" + items + "}" : "[" + items + "]";
}

void AddAssignment(const std::string& key, const Node& value, Node& phase) {
  Node& list = phase.FindOrAdd("set");
  list.kind = Node::Kind::kArray;
  list.children.push_back(ValueNode(key + "=" + InlineToml(value)));
}

/// Drops what a phase would put in the place of the fitted files, and rebases its other paths.
void RewriteAssignments(const Campaign& campaign, const fs::path& folder, Node& phase) {
  Node* const list = phase.Find("set");
  if (list == nullptr) return;
  for (const Node& item : std::exchange(list->children, {})) {
    const auto& text = std::get<std::string>(item.scalar);
    const std::string key(Trim(std::string_view(text).substr(0, text.find('='))));
    const bool is_robots =
        MatchesWildcard("robot*.model", key) || MatchesWildcard("robot*.srdf", key);
    if (is_robots || key.starts_with("pairs.exclude")) continue;
    Node holder{.folder = campaign.file.parent_path()};
    Override(holder, "value" + text.substr(text.find('=')));
    Node& value = holder.children.front();
    const std::string before = InlineToml(value);
    RebaseInputs(value, key.find(".packages") != std::string::npos, campaign, folder);
    if (InlineToml(value) == before) {
      list->children.push_back(item);
    } else {
      AddAssignment(key, value, phase);
    }
  }
}

Node ResolvedFile(const Campaign& campaign, const fs::path& folder) {
  Node top = ParseToml(campaign.resolved_text, campaign.file.string(), campaign.file.parent_path());
  RebaseInputs(top, false, campaign, folder);
  return top;
}

/// With all its phases and checkers, and with paths that lead from `folder`.
Node WholeFile(const Campaign& campaign, const fs::path& folder) {
  if (!campaign.whole_file) return ResolvedFile(campaign, folder);
  Node top = *campaign.whole_file;
  top.Set("name", ValueNode(campaign.name));
  RebaseInputs(top, false, campaign, folder);
  if (top.Find("phase") == nullptr) return top;
  for (Node& phase : top.Find("phase")->children) RewriteAssignments(campaign, folder, phase);
  return top;
}

Node& ItemOf(Node& top, const char* list, std::ptrdiff_t index) {
  return *std::next(top.FindOrAdd(list).children.begin(), index);
}

/// The earlier model may have been what locked them.
void KeepLocks(std::span<const FitPhase> phases, int robot, Node& top) {
  const auto locks_in = [&](const FitPhase& phase) -> const std::map<std::string, double>& {
    return phase.campaign.notes.sources[robot].locks;
  };
  for (int phase = 0; phase < std::ssize(phases); ++phase) {
    for (const auto& lock : locks_in(phases[phase])) {
      const auto has_it = [&](const FitPhase& other) {
        return std::ranges::count(locks_in(other), lock) > 0;
      };
      if (!std::ranges::all_of(phases, has_it)) {
        AddAssignment(fmt::format("robot.{}.locked.\"{}\"", robot, lock.first),
                      ValueNode(lock.second), ItemOf(top, "phase", phase));
      } else if (Node& locked = ItemOf(top, "robot", robot).FindOrAdd("locked");
                 locked.Find(lock.first) == nullptr) {
        locked.Set(lock.first, ValueNode(lock.second));
      }
    }
  }
}

/// Those that no SRDF can hold. One that names a body which some phase lacks goes to the others.
void WriteExclusions(std::span<const FitPhase> phases, const FitReport& report, Node& top) {
  Node excluded{.kind = Node::Kind::kArray};
  for (const PairNames& names : report.exclusions_beyond_srdf) {
    const Node entry{.kind = Node::Kind::kArray,
                     .children = {ValueNode(names[0]), ValueNode(names[1])}};
    const auto has_both = [&](const FitPhase& phase) {
      const std::vector<Body>& bodies = phase.campaign.cell.bodies;
      return IndexOf(bodies, names[0]) != kNone && IndexOf(bodies, names[1]) != kNone;
    };
    if (std::ranges::all_of(phases, has_both)) {
      excluded.children.push_back(entry);
      continue;
    }
    for (int phase = 0; phase < std::ssize(phases); ++phase) {
      if (has_both(phases[phase]))
        AddAssignment("pairs.exclude.+", entry, ItemOf(top, "phase", phase));
    }
  }
  top.FindOrAdd("pairs").Set("exclude", std::move(excluded));
}

/// `table` is the robot's, with paths that lead from `folder`.
std::string MjcfOf(const RobotExport& robot, Node& table, const std::string& urdf,
                   const fs::path& folder, std::vector<std::string>& warnings) {
  if (table.Find("mjcf") == nullptr) return ExportNewMjcf(robot, urdf);
  const auto text = [&](const char* key) {
    return std::get<std::string>(table.FindOrAdd(key).scalar);
  };
  const fs::path file =
      (fs::weakly_canonical(fs::absolute(folder)) / text("mjcf")).lexically_normal();
  const MjcfUse use =
      text("geometry") == "visual" ? MjcfUse::kVisualTruth : MjcfUse::kCollisionTruth;
  Inputs inputs(file.parent_path());
  return ExportMjcfCopy(robot, ReadMjcf(file, {file.string()}, use, inputs), folder, warnings);
}

}  // namespace

std::vector<std::string> WriteFittedFiles(std::span<const FitPhase> phases, const FitReport& report,
                                          Output& output) {
  const fs::path& folder = output.folder();
  const Campaign& first = phases.front().campaign;
  std::vector<std::string> warnings;
  Node top = WholeFile(first, folder);

  for (int index = 0; index < std::ssize(first.cell.robots); ++index) {
    const FitPhase& phase = FreestPhase(phases, index);
    const Campaign& campaign = phase.campaign;
    const Cell cell = CellToExport(phase, phases);
    const FitJobSettings& job = campaign.proof.fit_job;
    Node resolved = ResolvedFile(campaign, folder);
    Node& read = ItemOf(resolved, "robot", index);
    const RobotExport robot(cell, campaign.notes, index, job.robots.at(index));
    UrdfExport urdf = ExportUrdf(robot, folder, job.urdf_capsules);
    AddFilterGroups(robot, urdf);
    ExportedFiles& files = urdf.files;
    files[robot.name + ".srdf"] = ExportSrdf(robot, urdf);
    files[robot.name + ".xml"] =
        MjcfOf(robot, read, files.at(robot.name + ".urdf"), folder, warnings);

    if (HasOnlySpheres(robot)) ExportSpheres(robot, folder, urdf);
    // An earlier fit's spheres must not pass for this one's.
    for (const char* extension : kRobotExtensions) output.Retire(robot.name + extension);
    const std::string for_moveit = MoveitUrdfName(robot.name);
    output.Retire(for_moveit);
    for (const auto& [path, content] : files) output.Write(path, content);
    const std::string model = robot.name + (read.Find("mjcf") != nullptr ? ".xml" : ".urdf");
    const bool needs_addresses = campaign.checker.IsMoveit() && files.contains(for_moveit);
    Node& table = ItemOf(top, "robot", index);
    table.Set("model", ValueNode(needs_addresses ? for_moveit : model));
    table.Set("srdf", ValueNode(robot.name + ".srdf"));
    KeepLocks(phases, index, top);
    warnings.insert(warnings.end(), urdf.warnings.begin(), urdf.warnings.end());
  }

  WriteExclusions(phases, report, top);
  for (const RepairedObject& object : report.objects) {
    const auto has_it = [&](const FitPhase& phase) {
      return IndexOf(phase.campaign.cell.bodies, object.name) != kNone;
    };
    const std::vector<Body>& bodies = std::ranges::find_if(phases, has_it)->campaign.cell.bodies;
    SetObjectModel(bodies[IndexOf(bodies, object.name)], object.has_default_model, top);
  }
  Node& checkers = top.FindOrAdd("checker");
  const bool is_list = checkers.kind == Node::Kind::kArray && !checkers.children.empty();
  if (report.envelope == EnvelopeRepair::kTurnedOn)
    (is_list ? checkers.children.front() : checkers).Set("envelope", ValueNode(true));
  if (is_list && checkers.children.size() > 1) {
    warnings.push_back(fmt::format(
        "the proof is for the margins of the first checker, {}; for the others, run nearmiss prove "
        "on {}",
        first.checker.name, kFittedCampaignFile));
  }
  const std::string text =
      "# The campaign, with the model and the exclusions that nearmiss fit wrote.\n";
  output.Write(kFittedCampaignFile, text + ToToml(top) + "\n");
  return warnings;
}

std::vector<std::string> FittedFileNames(const Cell& cell) {
  std::vector<std::string> names = {kFittedCampaignFile};
  for (const std::string& robot : cell.robots)
    names.insert(names.end(), {robot + ".urdf", robot + ".srdf", robot + ".xml"});
  return names;
}

}  // namespace nearmiss

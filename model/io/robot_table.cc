#include "model/io/robot_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "model/io/dh_table.h"
#include "model/io/parts.h"
#include "model/io/robot_model.h"
#include "model/io/text.h"
#include "model/io/urdf.h"

namespace nearmiss {
namespace {

RobotDescription ReadUrdfOf(const Setting& table, const Setting& file, std::string geometry) {
  UrdfRequest request{file.Path(), file.place(), std::move(geometry), {}};
  if (const std::optional<Setting> packages = table.Find("packages")) {
    for (const Setting& root : packages->OneOrMany()) request.packages.push_back(root.Path());
  }
  return ReadUrdf(request, table.inputs());
}

/// `dh` holds the rows, or names a file whose own `dh` does.
RobotDescription ReadDh(const Setting& dh, std::string_view parts_key, double tolerance) {
  if (!dh.IsText()) return ReadDhTable(dh, parts_key, tolerance);
  Node document = ReadDocument(dh.Path(), dh.place(), dh.inputs());
  const Setting top(document, "", dh.inputs());
  top.AllowOnly({"dh"});
  return ReadDhTable(top.Require("dh"), parts_key, tolerance);
}

RobotDescription ReadTruth(const Setting& table, double tolerance, RobotSources& sources) {
  if (const std::optional<Setting> dh = table.Find("dh")) {
    if (const auto packages = table.Find("packages"); packages && !table.Find("model")) {
      packages->Fail("applies to URDF files only; remove it");
    }
    for (const char* key : {"urdf", "geometry"}) {
      if (const auto other = table.Find(key)) other->Fail("does not go with `dh`; remove one");
    }
    sources.truth =
        dh->IsText() ? "the parts of " + dh->Path().filename().string() : "the DH rows' parts";
    return ReadDh(*dh, "parts", tolerance);
  }
  const Setting urdf = table.Require("urdf");
  const std::string geometry = table.Or("geometry", "collision").Choice({"collision", "visual"});
  sources.truth = fmt::format("the {} geometry of {}", geometry, urdf.Path().filename().string());
  return ReadUrdfOf(table, urdf, geometry);
}

/// A TOML file with a list of parts for each link.
RobotDescription ReadPartsModel(const Setting& file, double tolerance) {
  Node document = ReadDocument(file.Path(), file.place(), file.inputs());
  RobotDescription model;
  for (const Setting& link : Setting(document, "", file.inputs()).Entries()) {
    model.links.push_back({link.key(), link.place(), ReadParts(link, tolerance)});
  }
  return model;
}

/// Empty if the model is to be fitted.
std::optional<RobotDescription> ReadModel(const Setting& table, double tolerance,
                                          RobotSources& sources) {
  if (const std::optional<Setting> file = table.Find("model")) {
    sources.model = file->Path().filename().string();
    const std::string extension = Lowercase(file->Path().extension().string());
    if (extension == ".toml") return ReadPartsModel(*file, tolerance);
    if (extension == ".yml" || extension == ".yaml" || extension == ".xrdf") {
      file->Expected("a URDF file or a TOML file of parts");
    }
    return ReadUrdfOf(table, *file, "collision");
  }
  const std::optional<Setting> dh = table.Find("dh");
  if (!dh) return std::nullopt;
  RobotDescription model = ReadDh(*dh, "model", tolerance);
  const auto is_bare = [](const LinkDescription& link) { return link.shapes.empty(); };
  if (std::ranges::all_of(model.links, is_bare)) return std::nullopt;
  sources.model = "the DH rows' model";
  return model;
}

/// `solid` is one flag for all the links, or a table of them by name.
void HollowLinks(const Setting& table, double tolerance, MountedRobot& robot) {
  const std::optional<Setting> solid = table.Find("solid");
  if (!solid) return;
  const auto apply = [&](const Setting& flag, LinkDescription& link) {
    if (flag.Flag()) return;
    for (Shape& shape : link.shapes) shape.geometry = Hollow(shape.geometry, flag, tolerance);
  };
  std::vector<LinkDescription>& links = robot.description.links;
  if (solid->IsTable()) {
    for (const Setting& flag : solid->Entries())
      apply(flag, links[robot.FindLink(flag.key(), flag)]);
  } else {
    for (LinkDescription& link : links) apply(*solid, link);
  }
}

void AddBodies(const Setting& table, const MountedRobot& robot, double fixed_deflection,
               Campaign& campaign) {
  std::set<int> vouched;
  for (const Setting& name : table.ItemsOf("no_truth")) {
    const int link = robot.FindLink(name.Text(), name);
    if (!robot.description.links[link].shapes.empty()) {
      name.Fail("names a link that has true geometry; remove it, or allow the link's pairs");
    }
    vouched.insert(link);
  }
  Cell& cell = campaign.cell;
  const int robot_index = static_cast<int>(cell.robots.size()) - 1;
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    const LinkDescription& described = robot.description.links[link];
    if (!described.shapes.empty()) {
      cell.bodies.push_back({cell.links[robot.links[link]].name,
                             BodyKind::kLink,
                             robot.links[link],
                             robot_index,
                             described.shapes,
                             {},
                             false,
                             fixed_deflection});
    } else if (described.has_visual && !vouched.contains(link)) {
      campaign.unjudged_links.push_back({robot_index, described.name});
    } else if (described.has_collision && !vouched.contains(link)) {
      table.inputs().Warn(described.place,
                          fmt::format("link \"{}\" has collision geometry but no visual, so it "
                                      "has no truth; list it in `no_truth` if that is right",
                                      described.name));
    }
  }
}

}  // namespace

RobotExtras ReadRobot(const Setting& table, Campaign& campaign) {
  table.AllowOnly({"name", "urdf", "dh", "srdf", "geometry", "model", "packages", "xyz", "rpy",
                   "locked", "limits", "deflection", "no_truth", "solid"});
  Cell& cell = campaign.cell;
  const Setting name = table.Require("name");
  if (std::ranges::count(cell.robots, name.Name()) > 0) name.Expected("a new name");
  cell.robots.push_back(name.Name());

  const double tolerance = campaign.oracle.cylinder_tolerance;
  RobotSources& sources = campaign.sources.emplace_back();
  MountedRobot robot = MountRobot(table, ReadTruth(table, tolerance, sources), cell);
  HollowLinks(table, tolerance, robot);
  RobotExtras extras;
  if (const auto terms = table.Find("deflection")) {
    extras.carried = ReadDeflection(*terms, robot, cell);
  }
  if (const auto srdf = table.Find("srdf")) {
    extras.srdf = ReadSrdf(srdf->Path(), srdf->place(), robot.description, table.inputs());
  }

  const auto first_body = std::ssize(cell.bodies);
  AddBodies(table, robot, extras.carried.fixed, campaign);
  if (const auto model = ReadModel(table, tolerance, sources)) {
    AttachModel(*model, table.Find("model").value_or(table).place(), robot, cell, table.inputs());
  } else {
    for (Body& body : std::span(cell.bodies).subspan(first_body)) body.fitted = true;
  }
  return extras;
}

}  // namespace nearmiss

#include "reports/chapters/inspection.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>

#include "base/transformed.h"
#include "reports/chapters/chapters.h"
#include "samplers/sampler_kind.h"

namespace nearmiss::reports {
namespace {

Blocks CountedTable(std::string_view title, const Table& table) {
  return {Gap{}, Heading{Counted(title, table.rows.size())}, When(!table.rows.empty(), table)};
}

Blocks InspectJoints(const CellRecord& cell) {
  Table table("", "lrr", {"name", "lower", "upper"});
  for (const JointRecord& joint : cell.joints) {
    const auto value = [&](double v) {
      return joint.slides ? FormatLength(v) : fmt::format("{:.1f} deg", v * 180 / std::numbers::pi);
    };
    table.Add({joint.name, value(joint.lower), value(joint.upper)});
  }
  return CountedTable("Joints", table);
}

Blocks InspectFrames(const InspectedFrames& frames) {
  Table conventions("", "lll", {});
  for (const auto& [robot, name] : frames.dh_conventions) {
    conventions.Add({robot, name,
                     name == "standard" ? "Rz(theta) Tz(d) Tx(a) Rx(alpha)"
                                        : "Rx(alpha) Tx(a) Rz(theta) Tz(d)"});
  }
  // Adding zero turns -0 into 0.
  const auto figure = [](double value) { return std::round(value * 1000) / 1000 + 0.0; };
  Table tips("", "llrrrrrr",
             {"link", "in", "x mm", "y mm", "z mm", "roll deg", "pitch deg", "yaw deg"});
  for (const TipPose& tip : frames.tips) {
    Row& row = tips.rows.emplace_back(Row{tip.link, tip.frame});
    for (const double metres : tip.p_FT) row.emplace_back(fmt::format("{}", figure(metres * 1000)));
    for (const double angle : tip.rpy_FT) {
      const double angle_deg = figure(angle * 180 / std::numbers::pi);
      row.emplace_back(fmt::format("{}", angle_deg == -180 ? 180 : angle_deg));
    }
  }
  return {When(!conventions.rows.empty(), CountedTable("DH conventions", conventions)),
          When(!tips.rows.empty(),
               Blocks{Gap{}, Heading{"Tips, with every free joint at zero"}, tips})};
}

std::string ListShapes(const std::vector<DisplayShape>& shapes) {
  std::map<std::string, int> kinds;
  for (const DisplayShape& shape : shapes) ++kinds[shape.kind];
  if (kinds.empty()) return "none";
  return JoinedWith(", ", kinds, [](const auto& entry) {
    const auto& [kind, count] = entry;
    return CountOf(count, kind, kind == "box" || kind == "mesh" ? kind + "es" : "");
  });
}

Blocks InspectBodies(const CellRecord& cell) {
  Table bodies("", "llrll", {"name", "kind", "triangles", "truth", "model"});
  Table meshes("", "lll", {});
  for (const BodyRecord& body : cell.bodies) {
    bodies.Add({body.name, body.kind, FormatCount(body.triangles),
                ListShapes(body.truth) + (body.hollow ? " (hollow)" : ""),
                ListShapes(body.model) + (body.fitted ? " (fitted)" : "")});
    for (const OpenMesh& mesh : body.open_meshes) {
      meshes.Add({body.name, mesh.source,
                  fmt::format("{} of {} open", FormatCount(mesh.open_components),
                              CountOf(mesh.components, "component"))});
    }
  }
  return {CountedTable("Bodies", bodies),
          CountedTable("Open meshes: surfaces, inside which nothing is in contact", meshes)};
}

Blocks InspectPairs(const CellRecord& cell) {
  const auto row = [&](const auto& pair) {
    return Row{cell.bodies[pair.bodies[0]].name, cell.bodies[pair.bodies[1]].name, pair.reason};
  };
  Table allowed("", "lll", {});
  for (const AllowedRecord& pair : cell.allowed) allowed.Add(row(pair));
  Table excluded("", "lll", {});
  Table ruled("", "llllll", {});
  for (const PairRecord& pair : cell.pairs) {
    if (pair.excluded) excluded.Add(row(pair));
    if (!pair.deflection && (pair.excluded || pair.reason.empty())) continue;
    Row& cells = ruled.rows.emplace_back(row(pair));
    cells.insert(
        cells.end() - 1,
        {"margin " + FormatLength(pair.margin), "clearance " + FormatLength(pair.clearance),
         pair.deflection ? "deflection " + FormatLength(*pair.deflection) : ""});
  }
  return {CountedTable("Allowed pairs: nobody checks them", allowed),
          CountedTable("Excluded pairs: the checker skips them, and the oracle does not", excluded),
          When(!ruled.rows.empty(), CountedTable("Pairs with a rule of their own", ruled))};
}

Blocks InspectPoseErrors(const Assumptions& assumptions) {
  Table table("", "l", {});
  for (const Assumption& one : assumptions) {
    if (one.kind == "pose-uncertainty" || one.kind == "deflection-table") table.Add({one.text});
  }
  return {When(!table.rows.empty(), CountedTable("Uncertain poses and deflection tables", table))};
}

Blocks InspectSamplers(const std::vector<SamplerRecord>& samplers) {
  Table table("", "lr", {});
  for (const SamplerRecord& sampler : samplers) {
    const std::string& kind = sampler.kind;
    const bool counts_queries = TraitsOfSampler(kind).budget == Budget::kQueries;
    table.Add({kind, counts_queries ? CountOf(sampler.planned, "oracle query", "oracle queries")
                                    : CountOf(sampler.planned, "sample")});
  }
  return CountedTable("Samplers", table);
}

Document Inspection(const PartRecord& record, const InspectedFrames& frames) {
  const CellRecord& cell = record.cell;
  std::int64_t triangles = 0;
  for (const BodyRecord& body : cell.bodies) triangles += body.triangles;
  const Line totals{fmt::format(
      "{}, {}, {} ({} excluded), {}. {}", CountOf(std::ssize(cell.joints), "joint"),
      CountOf(std::ssize(cell.bodies), "body", "bodies"), CountOf(std::ssize(cell.pairs), "pair"),
      FormatCount(std::ranges::count(cell.pairs, true, &PairRecord::excluded)),
      CountOf(triangles, "triangle"),
      record.worst_case_assessed ? "Both envelopes are assessed." : "No deflection is given.")};
  return {.opening = {Line{record.name + ": " + record.subject}, totals, InspectJoints(cell),
                      InspectFrames(frames), InspectBodies(cell), InspectPairs(cell),
                      InspectPoseErrors(record.assumptions),
                      InspectSamplers(record.statistics.samplers)}};
}

}  // namespace
}  // namespace nearmiss::reports

std::string nearmiss::RenderInspection(const PartRecord& record, const InspectedFrames& frames) {
  return DrawTerminal(reports::Inspection(record, frames));
}

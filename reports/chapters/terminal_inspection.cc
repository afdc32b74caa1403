#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "base/figures.h"
#include "base/quoting.h"
#include "reports/chapters/terminal.h"
#include "reports/render/text_table.h"

namespace nearmiss {
namespace {

std::string TextSection(const std::string& heading, std::int64_t count, const TextTable& table) {
  return fmt::format("\n{} ({})\n{}", heading, FormatCount(count), count > 0 ? table.Render() : "");
}

std::string Joints(const RunRecord& record) {
  TextTable table("lrr");
  table.Add({"name", "lower", "upper"});
  for (const JointRecord& joint : record.cell.joints) {
    const auto value = [&](double v) {
      return joint.slides ? FormatLength(v) : fmt::format("{:.1f} deg", v * 180 / std::numbers::pi);
    };
    table.Add({joint.name, value(joint.lower), value(joint.upper)});
  }
  return TextSection("Joints", std::ssize(record.cell.joints), table);
}

std::string ListShapes(const std::vector<DisplayShape>& shapes) {
  std::map<std::string, int> kinds;
  for (const DisplayShape& shape : shapes) ++kinds[shape.kind];
  std::vector<std::string> parts;
  parts.reserve(kinds.size());
  for (const auto& [kind, count] : kinds) {
    parts.push_back(CountOf(count, kind, kind == "box" || kind == "mesh" ? kind + "es" : ""));
  }
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "));
}

std::string Bodies(const RunRecord& record) {
  TextTable table("llrll");
  table.Add({"name", "kind", "triangles", "truth", "model"});
  for (const BodyRecord& body : record.cell.bodies) {
    table.Add({body.name, body.kind, FormatCount(body.triangles),
               ListShapes(body.truth) + (body.hollow ? " (hollow)" : ""),
               ListShapes(body.model) + (body.fitted ? " (fitted)" : "")});
  }
  return TextSection("Bodies", std::ssize(record.cell.bodies), table);
}

std::string OpenMeshesText(const RunRecord& record) {
  TextTable table("lll");
  std::int64_t count = 0;
  for (const BodyRecord& body : record.cell.bodies) {
    for (const OpenMeshRecord& mesh : body.open_meshes) {
      table.Add({body.name, mesh.source,
                 fmt::format("{} of {} open", FormatCount(mesh.open_components),
                             CountOf(mesh.components, "component"))});
      ++count;
    }
  }
  return TextSection("Open meshes: surfaces, inside which nothing is in contact", count, table);
}

std::string Pairs(const RunRecord& record) {
  const auto row = [&](const auto& pair) -> std::vector<std::string> {
    return {record.cell.bodies[pair.bodies[0]].name, record.cell.bodies[pair.bodies[1]].name,
            pair.reason};
  };
  TextTable allowed("lll");
  for (const AllowedRecord& pair : record.cell.allowed) allowed.Add(row(pair));
  TextTable excluded("lll");
  TextTable ruled("llllll");
  std::int64_t rules = 0;
  for (const PairRecord& pair : record.cell.pairs) {
    if (pair.excluded) excluded.Add(row(pair));
    if (!pair.deflection && (pair.excluded || pair.reason.empty())) continue;
    std::vector<std::string> cells = row(pair);
    cells.insert(
        cells.end() - 1,
        {"margin " + FormatLength(pair.margin), "clearance " + FormatLength(pair.clearance),
         pair.deflection ? "deflection " + FormatLength(*pair.deflection) : ""});
    ruled.Add(cells);
    ++rules;
  }
  return TextSection("Allowed pairs: nobody checks them", std::ssize(record.cell.allowed),
                     allowed) +
         TextSection("Excluded pairs: the checker skips them, and the oracle does not",
                     std::ranges::count(record.cell.pairs, true, &PairRecord::excluded), excluded) +
         (rules > 0 ? TextSection("Pairs with a rule of their own", rules, ruled) : "");
}

}  // namespace

std::string RenderInspection(const RunRecord& record) {
  std::int64_t triangles = 0;
  for (const BodyRecord& body : record.cell.bodies) triangles += body.triangles;
  TextTable samplers("lr");
  for (const SamplerRecord& sampler : record.statistics.samplers) {
    const std::string& kind = sampler.kind;
    const bool counts_queries =
        kind == "boundary" || kind == "hunt" || kind == "corners" || kind == "rare";
    samplers.Add({kind, counts_queries ? CountOf(sampler.planned, "oracle query", "oracle queries")
                                       : CountOf(sampler.planned, "sample")});
  }
  return Printable(record.name + ": " + record.subject) +
         fmt::format(
             "\n{}, {}, {} ({} excluded), {}. {}\n",
             CountOf(std::ssize(record.cell.joints), "joint"),
             CountOf(std::ssize(record.cell.bodies), "body", "bodies"),
             CountOf(std::ssize(record.cell.pairs), "pair"),
             FormatCount(std::ranges::count(record.cell.pairs, true, &PairRecord::excluded)),
             CountOf(triangles, "triangle"),
             record.worst_case_assessed ? "Both envelopes are assessed."
                                        : "No deflection is given.") +
         Joints(record) + Bodies(record) + OpenMeshesText(record) + Pairs(record) +
         TextSection("Samplers", std::ssize(record.statistics.samplers), samplers);
}

}  // namespace nearmiss

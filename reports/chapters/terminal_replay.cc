#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.h"
#include "base/quoting.h"
#include "reports/chapters/phrases.h"
#include "reports/chapters/search_render.h"
#include "reports/chapters/terminal.h"
#include "reports/render/text_table.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

using Status = Replayed::Status;

const char* Word(Status status) {
  return std::array{"still missed",       "fixed",
                    "no longer a hazard", "no longer checked",
                    "no usable answer",   "not repeated, though nothing has changed"}
      .at(static_cast<std::size_t>(status));
}

std::string Witness(const RunRecord& record, const Finding& finding) {
  TextTable joints("lrr");
  for (std::size_t j = 0; j < record.cell.joints.size(); ++j) {
    const JointRecord& joint = record.cell.joints[j];
    joints.Add({joint.name, fmt::format("{} {}", finding.q[j], joint.slides ? "m" : "rad"),
                FormatJointValue(joint, finding.q[j])});
  }
  return "  witness\n" + joints.Render("    ");
}

std::string CheckerDistance(const Replayed& result) {
  if (std::isnan(result.checker_distance)) return "it gives none";
  if (std::isinf(result.checker_distance)) return "none: it sees nothing there";
  return fmt::format("{}, against a margin of {}", FormatLength(result.checker_distance),
                     FormatLength(result.margin));
}

std::string RenderOne(const RunRecord& record, const Replayed& result, bool with_joints) {
  const Finding& finding = result.logged;
  std::string text =
      Printable(fmt::format("{} ({}), {}: {}{}", finding.id, Label(finding.envelope),
                            PairLabel(record.cell, finding.pair), Word(result.status),
                            result.masked ? ", masked by another pair's alarm" : "")) +
      "\n";
  if (result.status == Status::kUnchecked)
    return text + "  The campaign allows this pair, or lacks one of its bodies.\n";
  const std::string witness = with_joints ? Witness(record, finding) : "";
  if (result.status == Status::kFailed)
    return text + PrintableLines("It " + result.failure, "  ") + witness;
  if (finding.cause == Cause::kFailure) {
    return text + "  It answers this configuration now. In the run:\n" +
           PrintableLines("It " + finding.failure, "  ") + witness;
  }

  TextTable facts("ll");
  if (result.status == Status::kMissed)
    facts.Add({"cause", fmt::format("{}: {}", NameOf(result.cause), Explain(result.cause))});
  std::string truth = result.true_distance == 0 ? "in contact" : FormatLength(result.true_distance);
  if (finding.envelope == kWorstCase)
    truth += ", less a deflection bound of " + FormatLength(result.deflection);
  facts.Add({"true distance", truth});
  facts.Add({"checker distance", CheckerDistance(result)});
  for (std::size_t side = 0; side < 2; ++side) {
    const auto [x, y, z] = result.points[side];
    facts.Add({side == 0 ? "nearest points" : "",
               fmt::format("({:.6f}, {:.6f}, {:.6f}) m on {}", x, y, z,
                           record.cell.BodyNames(finding.pair)[side])});
  }
  return text + facts.Render() + witness + (with_joints ? WitnessStudyText(record, finding) : "");
}

}  // namespace

std::string RenderReplay(const RunRecord& record, const std::vector<std::string>& changed_inputs,
                         const std::vector<Replayed>& results) {
  std::string text;
  for (const std::string& change : changed_inputs) text += Printable(change) + "\n";
  if (!text.empty()) text += "\n";
  if (results.empty()) return text + "The log has no findings.\n";
  for (const Replayed& result : results)
    text += RenderOne(record, result, results.size() == 1) + "\n";

  text += CountOf(std::ssize(results), "finding");
  const char* separator = ": ";
  for (const Status status : {Status::kMissed, Status::kFixed, Status::kNoHazard,
                              Status::kUnchecked, Status::kFailed, Status::kNotRepeated}) {
    const auto count = std::ranges::count(results, status, &Replayed::status);
    if (count == 0) continue;
    text += fmt::format("{}{} {}", separator, FormatCount(count), Word(status));
    separator = ", ";
  }
  const bool any_fixed = std::ranges::count(results, Status::kFixed, &Replayed::status) > 0;
  return text +
         (any_fixed ? ". Fixed means at the witness; only a new run shows the rest.\n" : ".\n");
}

}  // namespace nearmiss

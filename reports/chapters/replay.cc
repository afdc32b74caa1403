#include <cmath>

#include "reports/chapters/chapters.h"
#include "reports/record/replayed.h"

namespace nearmiss::reports {
namespace {

using ReplayStatus = Replayed::Status;

const char* ReplayOutcome(ReplayStatus status) {
  return std::array{"still missed",       "fixed",
                    "no longer a hazard", "no longer checked",
                    "no usable answer",   "not repeated, though nothing has changed"}
      .at(static_cast<std::size_t>(status));
}

Indented WitnessJoints(const CellRecord& cell, const Finding& finding) {
  Table table("", "lrr", {});
  for (std::size_t j = 0; j < cell.joints.size(); ++j) {
    const JointRecord& joint = cell.joints[j];
    table.Add({joint.name, fmt::format("{} {}", finding.q[j], joint.slides ? "m" : "rad"),
               FormatJointValue(joint, finding.q[j])});
  }
  return {{Line{"witness"}, table}};
}

std::string CheckerDistance(const Replayed& result) {
  if (std::isnan(result.checker_distance)) return "it gives none";
  if (std::isinf(result.checker_distance)) return "none: it sees nothing there";
  const std::string distance = FormatLength(result.checker_distance);
  if (!result.distance_of.value_or("").empty())
    return fmt::format("none for this pair; its least is {}, for {}", distance,
                       *result.distance_of);
  return fmt::format("{}{}, against a margin of {}", distance,
                     result.distance_of ? " for no named pair" : "", FormatLength(result.margin));
}

Facts ReplayFacts(const CellRecord& cell, const Replayed& result) {
  Facts facts;
  if (result.status == ReplayStatus::kMissed) {
    facts.entries.emplace_back("cause",
                               fmt::format("{}: {}", NameOf(result.cause), Explain(result.cause)));
  }
  std::string truth = result.true_distance == 0 ? "in contact" : FormatLength(result.true_distance);
  if (result.logged.envelope == kWorstCase)
    truth += ", less a deflection bound of " + FormatLength(result.deflection);
  facts.entries.emplace_back("true distance", truth);
  facts.entries.emplace_back("checker distance", CheckerDistance(result));
  for (std::size_t side = 0; side < 2; ++side) {
    const auto [x, y, z] = result.points[side];
    facts.entries.emplace_back(side == 0 ? "nearest points" : "",
                               fmt::format("({:.6f}, {:.6f}, {:.6f}) m on {}", x, y, z,
                                           cell.BodyNames(result.logged.pair)[side]));
  }
  return facts;
}

Blocks ReplayDetails(const CellRecord& cell, const Replayed& result, bool with_joints) {
  const Finding& finding = result.logged;
  if (result.status == ReplayStatus::kUnchecked) {
    return {Indented{{Line{"The campaign allows this pair, or lacks one of its bodies."}}}};
  }
  const Blocks joints = with_joints ? Blocks{WitnessJoints(cell, finding)} : Blocks();
  if (result.status == ReplayStatus::kFailed) return {Code{"It " + result.failure}, joints};
  if (finding.cause == Cause::kFailure) {
    return {Indented{{Line{"It answers this configuration now. In the run:"}}},
            Code{"It " + finding.failure}, joints};
  }
  return {ReplayFacts(cell, result), joints,
          with_joints ? WitnessStudyInBrief(cell, finding) : Blocks()};
}

std::string ReplayTotals(const std::vector<Replayed>& results) {
  if (results.empty()) return "The log has no findings.";
  using enum Replayed::Status;
  std::string text = CountOf(std::ssize(results), "finding");
  const char* separator = ": ";
  for (const ReplayStatus status :
       {kMissed, kFixed, kNoHazard, kUnchecked, kFailed, kNotRepeated}) {
    const auto count = std::ranges::count(results, status, &Replayed::status);
    if (count == 0) continue;
    text += fmt::format("{}{} {}", separator, FormatCount(count), ReplayOutcome(status));
    separator = ", ";
  }
  const bool any_fixed = std::ranges::count(results, kFixed, &Replayed::status) > 0;
  return text + (any_fixed ? ". Fixed means at the witness; only a new run shows the rest." : ".");
}

Document ReplayDocument(const CellRecord& cell, const std::vector<std::string>& changed_inputs,
                        const std::vector<Replayed>& results) {
  Document document;
  for (const std::string& change : changed_inputs) document.opening.emplace_back(Line{change});
  for (const Replayed& result : results) {
    const Finding& finding = result.logged;
    const std::string title = fmt::format(
        "{} ({}), {}: {}{}", finding.id, Label(finding.envelope), PairLabel(cell, finding.pair),
        ReplayOutcome(result.status), result.masked ? ", masked by another pair's alarm" : "");
    document.chapters.push_back(
        {finding.id, title, ReplayDetails(cell, result, results.size() == 1)});
  }
  document.chapters.push_back({"totals", "Totals", {Line{ReplayTotals(results)}}, kHtml});
  return document;
}

}  // namespace
}  // namespace nearmiss::reports

std::string nearmiss::RenderReplay(const CellRecord& cell,
                                   const std::vector<std::string>& changed_inputs,
                                   const std::vector<Replayed>& results) {
  return DrawTerminal(reports::ReplayDocument(cell, changed_inputs, results));
}

#include <map>

#include "base/transformed.h"
#include "reports/chapters/chapters.h"
#include "reports/verdict/compliance.h"

namespace nearmiss::reports {
namespace {

Text ResultBadge(Result result) {
  Tone tone = result == Result::kInconclusive ? Tone::kDoubt : Tone::kPlain;
  if (result == Result::kPassed) tone = Tone::kGood;
  if (result == Result::kFailed) tone = Tone::kBad;
  return Badge(tone, NameOf(result));
}

Text ComplianceBadge(Compliance status) {
  constexpr std::array kTones = {Tone::kGood, Tone::kDoubt, Tone::kDoubt, Tone::kBad};
  return Badge(kTones.at(static_cast<std::size_t>(status)), NameOf(status));
}

bool IsJudged(Result result) {
  return result != Result::kNoLimit && result != Result::kNotAssessed;
}

/// Each of the texts that the parts have in this column, once.
Text DistinctOver(const TracedCriterion& criterion, std::string Criterion::*column) {
  std::set<std::string> seen = {""};
  Text text;
  for (const CriterionInPart& judged : criterion.parts) {
    if (!seen.insert(judged.row.*column).second) continue;
    text = text + (text.spans.empty() ? Text() : Break()) + judged.row.*column;
  }
  return text;
}

/// Methods differ between parts in their counts alone, so one stands for all.
Text MethodOver(const TracedCriterion& criterion) {
  Text all = DistinctOver(criterion, &Criterion::method);
  if (all.spans.size() <= 1) return all;
  const auto first = std::ranges::find_if(
      criterion.parts, [](const CriterionInPart& judged) { return !judged.row.method.empty(); });
  return first->row.method + " (" + first->part->ShortName() + ")";
}

/// A line for each figure, after the parts that have it.
Text MeasuredOver(const LoggedRun& run, const TracedCriterion& criterion) {
  if (run.whole.parts.size() == 1) return criterion.parts.front().row.measured;
  std::vector<std::pair<const Criterion*, std::vector<const PartRecord*>>> lines;
  const auto key = [](const Criterion* row) {
    return std::tie(row->measured, row->limit, row->result);
  };
  for (const CriterionInPart& judged : criterion.parts) {
    auto line = std::ranges::find_if(
        lines, [&](const auto& one) { return key(one.first) == key(&judged.row); });
    if (line == lines.end()) line = lines.insert(line, {&judged.row, {}});
    line->second.push_back(judged.part);
  }
  const bool limits_differ = DistinctOver(criterion, &Criterion::limit).spans.size() > 1;
  Text text;
  for (const auto& [row, parts] : lines) {
    const bool is_all = parts.size() == run.whole.parts.size();
    text = text + (text.spans.empty() ? Text() : Break()) +
           Quiet((is_all ? "every part" : ShortNames(run.whole, parts)) + ": ") +
           (row->result == Result::kFailed ? Alert(row->measured) : row->measured);
    if (limits_differ && !row->limit.empty()) text = text + Quiet(" (" + row->limit + ")");
  }
  return text;
}

/// A link to the chapter that shows more of it, for the part that did worst.
Text WhereShown(const LoggedRun& run, const TracedCriterion& criterion) {
  static const std::map<std::string, std::string_view> kChapterOfStem = {
      {"COVER", "coverage"}, {"DIST", "plots"},       {"GROUND", "ground-test"},
      {"LATENCY", "plots"},  {"MOTION", "scenarios"}, {"PROOF", "proof"}};
  const auto& [part, row] = criterion.Worst();
  if (row.method.empty() || (!run.covers_all && part != &run.record)) return {};
  const auto own = kChapterOfStem.find(row.id.substr(0, row.id.find('-')));
  const std::string id(own == kChapterOfStem.end() ? "counts" : own->second);
  const auto* chapter = std::ranges::find_if(
      kChapters, [&](const ChapterRow& one) { return std::string(one.id) == id; });
  const std::string prefix = run.IsOfSeveralParts() ? PartAnchor(run.whole, *part) + "-" : "";
  return Break() + LinkTo("#" + prefix + id, "see " + std::string(chapter->title));
}

Table ComplianceMatrix(const LoggedRun& run, const std::vector<TracedRequirement>& requirements) {
  Table table("compliance-matrix", "llLllll",
              {"Requirement", "Status", "Criterion", "Method", "Limit", "Evidence", "Result"});
  for (const TracedRequirement& requirement : requirements) {
    Text title = Strong(requirement.id);
    if (!requirement.text.empty()) title = title + Break(": ") + requirement.text;
    Text status = ComplianceBadge(requirement.status);
    if (!requirement.remark.empty()) title = title + Break(" ") + Quiet(requirement.remark);
    if (requirement.criteria.empty()) table.Add({title, status, "", "", "", "", ""});
    for (const TracedCriterion& criterion : requirement.criteria) {
      table.Add(
          {title, status,
           Literal(criterion.id) + Break(" ") + DistinctOver(criterion, &Criterion::requirement),
           MethodOver(criterion), DistinctOver(criterion, &Criterion::limit),
           MeasuredOver(run, criterion) + WhereShown(run, criterion),
           ResultBadge(criterion.Worst().row.result)});
      title = Quiet(requirement.id);
      status = {};
    }
  }
  return table;
}

std::string ComplianceCounts(const std::vector<TracedRequirement>& requirements) {
  using enum Compliance;
  std::string text;
  for (const Compliance status : {kMet, kMetWithWaivers, kNotShown, kNotMet}) {
    const auto count = std::ranges::count(requirements, status, &TracedRequirement::status);
    if (count > 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, NameOf(status));
  }
  return fmt::format("{}: {}.", CountOf(std::ssize(requirements), "requirement"), text);
}

}  // namespace

Blocks ComplianceChapter(const LoggedRun& run) {
  const std::vector<TracedRequirement> requirements = TraceRequirements(run.whole);
  if (requirements.empty()) return {};
  const Paragraph counts{ComplianceCounts(requirements)};
  const Note meaning{
      "These requirements are the campaign's own, over the whole run. One is met only if each of "
      "its criteria has a limit and passed in every part that it applies to, on evidence that is "
      "not in doubt. It is not met if a criterion failed, and otherwise not shown."};
  Table brief("", "llll", {"Requirement", "Text", "Criteria", "Status"});
  List open;
  for (const TracedRequirement& requirement : requirements) {
    const std::string ids = JoinedWith(", ", requirement.criteria, &TracedCriterion::id);
    const std::string status =
        NameOf(requirement.status) + (requirement.remark.empty() ? "" : ": " + requirement.remark);
    brief.Add({requirement.id, requirement.text, ids, status});
    if (requirement.status != Compliance::kMet)
      open.items.push_back(
          {requirement.id + " is " + status + (requirement.remark.empty() ? "." : "")});
  }
  return {Only(kMarkdown, Heading{"Compliance matrix"}), counts,
          Only(kHtml, ComplianceMatrix(run, requirements), meaning), Only(kMarkdown, brief),
          Only(kTerminal, Indented{{Shortened(open, "the report")}})};
}

Blocks RequirementsChapter(const LoggedRun& run) {
  const std::vector<const PartRecord*> parts = run.Parts();
  Table all("criteria", "llllll",
            {"Identifier", "Requirement", "Method", "Limit", "Measured", "Result"});
  Table judged("", "lllll", {"Identifier", "Requirement", "Limit", "Measured", "Result"});
  std::set<std::string> seen;
  for (const PartRecord* part : parts) {
    for (const Criterion& row : part->assessment.criteria) {
      if (!seen.insert(row.id).second) continue;
      TracedCriterion criterion = TraceCriterion(row.id, parts);
      std::erase_if(criterion.parts, [](const auto& one) { return one.row.requirement.empty(); });
      const Text limit = DistinctOver(criterion, &Criterion::limit);
      const Text measured = parts.size() == 1 ? row.measured : MeasuredOver(run, criterion);
      const Text result = ResultBadge(criterion.Worst().row.result);
      all.Add({Literal(row.id), row.requirement, MethodOver(criterion), limit, measured, result});
      if (std::ranges::any_of(criterion.parts,
                              [](const auto& one) { return IsJudged(one.row.result); }))
        judged.Add({row.id, row.requirement, limit, measured, result});
    }
  }
  const Only brief = When(!judged.rows.empty(), Heading{"Requirements"}, judged);
  return {Only(kHtml, all), Only(kMarkdown, brief)};
}

}  // namespace nearmiss::reports

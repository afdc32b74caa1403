#include <map>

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

/// A line for each part, unless all of the run's have the same.
Text MeasuredOver(const LoggedRun& run, const TracedCriterion& criterion) {
  const Criterion& first = criterion.parts.front().row;
  const auto all_share = [&](auto column) {
    return std::ranges::all_of(criterion.parts, [&](const CriterionInPart& judged) {
      return judged.row.*column == first.*column;
    });
  };
  if (run.whole.parts.size() == 1) return first.measured;
  if (criterion.parts.size() == run.whole.parts.size() && all_share(&Criterion::measured) &&
      all_share(&Criterion::result)) {
    return Quiet("every part: ") + first.measured;
  }
  Text text;
  for (const auto& [part, row] : criterion.parts) {
    text = text + (text.spans.empty() ? Text() : Break()) + Quiet(ShortName(*part) + ": ") +
           (row.result == Result::kFailed ? Alert(row.measured) : row.measured);
    if (!all_share(&Criterion::limit) && !row.limit.empty())
      text = text + Quiet(" (" + row.limit + ")");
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
    if (!requirement.remark.empty()) status = status + Break(": ") + Quiet(requirement.remark);
    if (requirement.criteria.empty()) table.Add({title, status, "", "", "", "", ""});
    for (const TracedCriterion& criterion : requirement.criteria) {
      table.Add(
          {title, status,
           Literal(criterion.id) + Break(" ") + DistinctOver(criterion, &Criterion::requirement),
           DistinctOver(criterion, &Criterion::method), DistinctOver(criterion, &Criterion::limit),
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
    std::string ids;
    for (const TracedCriterion& criterion : requirement.criteria)
      ids += (ids.empty() ? "" : ", ") + criterion.id;
    const std::string status =
        NameOf(requirement.status) + (requirement.remark.empty() ? "" : ": " + requirement.remark);
    brief.Add({requirement.id, requirement.text, ids, status});
    if (requirement.status != Compliance::kMet)
      open.items.push_back({requirement.id + " is " + status});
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
      all.Add({Literal(row.id), row.requirement, DistinctOver(criterion, &Criterion::method), limit,
               measured, result});
      if (std::ranges::any_of(criterion.parts,
                              [](const auto& one) { return IsJudged(one.row.result); }))
        judged.Add({row.id, row.requirement, limit, measured, result});
    }
  }
  const Only brief = When(!judged.rows.empty(), Heading{"Requirements"}, judged);
  return {Only(kHtml, all), Only(kMarkdown, brief)};
}

}  // namespace nearmiss::reports

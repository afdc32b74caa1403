#include "reports/verdict/compliance.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/suggest.h"
#include "model/settings/document_settings.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/doubts.h"

namespace nearmiss {
namespace {

/// A row can pass for want of evidence, as when the checker never answers or no hazard is met.
bool IsEvidenceInDoubt(const PartRecord& part) {
  return !part.acceptance || !Doubts(part).empty() ||
         part.statistics.counts[kNominal].failures > 0 ||
         std::ranges::count(part.assessment.criteria, Result::kInconclusive, &Criterion::result) >
             0;
}

bool PassesByWaiver(const CriterionInPart& judged) {
  const std::string& id = judged.row.id;
  const bool counts_misses = std::ranges::any_of(CriterionKinds(), [&](const CriterionKind& kind) {
    return kind.counts_misses && std::ranges::count(kind.ids, id.substr(0, id.find('-'))) > 0;
  });
  const Envelope envelope = id.ends_with("-W") ? kWorstCase : kNominal;
  return counts_misses && std::ranges::any_of(judged.part->findings, [&](const Finding& finding) {
           return finding.waived && finding.envelope == envelope;
         });
}

/// The status that one row gives a requirement, and the remark that goes with it.
std::pair<Compliance, std::string> ComplianceOf(const CriterionInPart& judged) {
  const std::string part = judged.part->PartName();
  const auto not_shown = [&](const char* why) {
    return std::pair(Compliance::kNotShown, fmt::format("{} {}{}.", judged.row.id, why,
                                                        part.empty() ? "" : " for " + part));
  };
  switch (judged.row.result) {
    case Result::kFailed:
      return {Compliance::kNotMet, ""};
    case Result::kInconclusive:
      return not_shown("is inconclusive");
    case Result::kNoLimit:
      return not_shown("has no limit");
    case Result::kNotAssessed:
      return not_shown("was not assessed");
    case Result::kPassed:
      break;
  }
  if (IsEvidenceInDoubt(*judged.part)) return not_shown("passed, but the evidence is in doubt");
  return {PassesByWaiver(judged) ? Compliance::kMetWithWaivers : Compliance::kMet, ""};
}

/// A sentence on the first of `names` that no part has; empty if there is none.
std::string UnknownPartName(const RunRecord& run, const std::vector<std::string>& names,
                            const char* noun, std::string PartRecord::*member) {
  std::vector<std::string> known;
  for (const PartRecord& part : run.parts) {
    if (!(part.*member).empty() && std::ranges::count(known, part.*member) == 0)
      known.push_back(part.*member);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) > 0) continue;
    return fmt::format(
        "The run has no {} \"{}\"{}.", noun, name,
        known.empty() ? "" : fmt::format("; the nearest is \"{}\"", NearestName(name, known)));
  }
  return {};
}

TracedRequirement TraceRequirement(const RunRecord& run,
                                   const DocumentSettings::Requirement& requirement) {
  const auto admits = [](const std::vector<std::string>& names, const std::string& name) {
    return names.empty() || std::ranges::count(names, name) > 0;
  };
  std::vector<const PartRecord*> parts;
  for (const PartRecord& part : run.parts) {
    if (admits(requirement.phases, part.phase) && admits(requirement.checkers, part.checker))
      parts.push_back(&part);
  }
  TracedRequirement traced{requirement.id, requirement.text, Compliance::kMet, "", {}};
  const auto worsen = [&](Compliance status, const std::string& remark) {
    if (status > traced.status) std::tie(traced.status, traced.remark) = std::tie(status, remark);
  };
  for (const std::string& unknown :
       {UnknownPartName(run, requirement.phases, "phase", &PartRecord::phase),
        UnknownPartName(run, requirement.checkers, "checker", &PartRecord::checker)}) {
    if (!unknown.empty()) worsen(Compliance::kNotShown, unknown);
  }
  if (parts.empty() || requirement.criteria.empty()) {
    worsen(Compliance::kNotShown, "Nothing in the run verifies it.");
    return traced;
  }
  for (const std::string& id : requirement.criteria) {
    for (const CriterionInPart& judged :
         traced.criteria.emplace_back(TraceCriterion(id, parts)).parts)
      std::apply(worsen, ComplianceOf(judged));
  }
  return traced;
}

}  // namespace

const char* NameOf(Compliance compliance) {
  return std::array{"met", "met with waivers", "not shown", "not met"}.at(
      static_cast<std::size_t>(compliance));
}

const CriterionInPart& TracedCriterion::Worst() const {
  using enum Result;
  constexpr std::array kFromWorst = {kFailed, kInconclusive, kNotAssessed, kNoLimit, kPassed};
  return *std::ranges::min_element(parts, {}, [&](const CriterionInPart& judged) {
    return std::ranges::find(kFromWorst, judged.row.result);
  });
}

TracedCriterion TraceCriterion(const std::string& id, std::span<const PartRecord* const> parts) {
  TracedCriterion traced{id, {}};
  for (const PartRecord* part : parts) {
    const std::vector<Criterion>& rows = part->assessment.criteria;
    const auto row = std::ranges::find(rows, id, &Criterion::id);
    traced.parts.push_back(
        {part,
         row != rows.end() ? *row : Criterion{id, "", "", "", "not judged", Result::kNotAssessed}});
  }
  return traced;
}

std::vector<TracedRequirement> TraceRequirements(const RunRecord& run) {
  // A phase can change any key, and so give a requirement another meaning. Each is traced.
  std::vector<const DocumentSettings::Requirement*> seen;
  std::vector<TracedRequirement> traced;
  for (const PartRecord& part : run.parts) {
    if (!part.document) continue;
    for (const DocumentSettings::Requirement& requirement : part.document->requirements) {
      if (std::ranges::any_of(seen, [&](const auto* one) { return *one == requirement; })) continue;
      seen.push_back(&requirement);
      traced.push_back(TraceRequirement(run, requirement));
    }
  }
  return traced;
}

}  // namespace nearmiss

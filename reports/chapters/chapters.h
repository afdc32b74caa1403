#pragma once

#include "base/figures.h"
#include "base/required.h"
#include "reports/chapters/budget.h"
#include "reports/chapters/documents.h"
#include "reports/chapters/shared.h"
#include "reports/verdict/assessment.h"

// The chapters of a run's report. To add one, define its function in a new file of this folder,
// which includes this header, and give it a declaration and a row below. waivers.cc is a short one.

namespace nearmiss::reports {

/// Where a format puts a chapter, if not in the table's order.
struct Placement {
  Formats first_in = 0;
  Formats last_in = 0;
};
constexpr Placement kInOrder;
constexpr Placement kLeads = {.first_in = kMarkdown | kTerminal};

/// What a chapter is about, in a run of several parts.
enum class Extent : std::uint8_t {
  kOnePart,   ///< `LoggedRun::record`. The whole run's report has it for each part.
  kAllParts,  ///< `LoggedRun::Parts`.
};

struct ChapterRow {
  Required<const char*> id;  ///< Its anchor on the page.
  Required<const char*> title;
  Required<Blocks (*)(const LoggedRun&)> blocks;  ///< None if the run has nothing on the topic.
  Required<Formats> shown_in;
  Required<Formats> titled_in;  ///< In the other formats, the blocks bring any heading.
  Required<Placement> placement;
  Required<Extent> extent;
};

Blocks PartsChapter(const LoggedRun& run);
Blocks FixesChapter(const LoggedRun& run);
Blocks ReasonsChapter(const LoggedRun& run);
Blocks ComplianceChapter(const LoggedRun& run);
Blocks RequirementsChapter(const LoggedRun& run);
Blocks AssumptionsChapter(const LoggedRun& run);
Blocks ProtrusionsChapter(const LoggedRun& run);
Blocks WaiversChapter(const LoggedRun& run);
Blocks MeasurementsChapter(const LoggedRun& run);
Blocks CountsChapter(const LoggedRun& run);
Blocks PlotsChapter(const LoggedRun& run);
Blocks FindingsChapter(const LoggedRun& run);
Blocks CoverageChapter(const LoggedRun& run);
Blocks DesignChapter(const LoggedRun& run);
Blocks ProofChapter(const LoggedRun& run);
Blocks ScenariosChapter(const LoggedRun& run);
Blocks ScopeChapter(const LoggedRun& run);
Blocks ProvenanceChapter(const LoggedRun& run);
Blocks SignOffChapter(const LoggedRun& run);

inline const ChapterRow kChapters[] = {
    {"parts", "Parts", PartsChapter, kEveryFormat, kHtml, kInOrder, Extent::kAllParts},
    {"fixes", "Fixes", FixesChapter, kEveryFormat, kHtml, kLeads, Extent::kAllParts},
    {"reasons", "Reasons for the verdict", ReasonsChapter, kEveryFormat, kHtml, kLeads,
     Extent::kAllParts},
    {"findings", "Findings", FindingsChapter, kEveryFormat, kHtml, Placement{.last_in = kTerminal},
     Extent::kAllParts},
    {"compliance", "Compliance", ComplianceChapter, kEveryFormat, kHtml, kInOrder,
     Extent::kAllParts},
    {"requirements", "Requirements", RequirementsChapter, kHtml | kMarkdown, kHtml, kInOrder,
     Extent::kAllParts},
    {"waivers", "Waivers", WaiversChapter, kHtml | kMarkdown, kHtml, kInOrder, Extent::kAllParts},
    {"ground-test", "Ground test", MeasurementsChapter, kHtml, kHtml, kInOrder, Extent::kOnePart},
    {"counts", "Counts", CountsChapter, kEveryFormat, kHtml, kInOrder, Extent::kOnePart},
    {"plots", "Plots", PlotsChapter, kHtml, kHtml, kInOrder, Extent::kOnePart},
    {"protrusion", "Protrusions", ProtrusionsChapter, kEveryFormat, kHtml | kMarkdown, kInOrder,
     Extent::kOnePart},
    {"coverage", "Coverage", CoverageChapter, kEveryFormat, kHtml | kMarkdown, kInOrder,
     Extent::kOnePart},
    {"design", "Design", DesignChapter, kEveryFormat, kHtml | kMarkdown, kInOrder,
     Extent::kOnePart},
    {"proof", "Proof", ProofChapter, kEveryFormat, kHtml, kInOrder, Extent::kOnePart},
    {"scenarios", "Scenarios", ScenariosChapter, kEveryFormat, kEveryFormat, kInOrder,
     Extent::kOnePart},
    {"assumptions", "Assumptions", AssumptionsChapter, kEveryFormat, kHtml | kMarkdown, kInOrder,
     Extent::kAllParts},
    {"scope", "Scope", ScopeChapter, kHtml, kHtml, kInOrder, Extent::kAllParts},
    {"provenance", "Provenance", ProvenanceChapter, kHtml | kMarkdown, kHtml, kInOrder,
     Extent::kAllParts},
    {"sign-off", "Sign-off", SignOffChapter, kHtml, kHtml, kInOrder, Extent::kAllParts},
};

}  // namespace nearmiss::reports

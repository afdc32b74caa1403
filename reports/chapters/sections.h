#pragma once

#include <string>

#include "reports/record/run_record.h"
#include "reports/render/html.h"

// The parts of report.html, in its order. One with nothing to show is empty.

namespace nearmiss {

// verdict.cc
[[nodiscard]] Tone ToneOf(Verdict verdict);
[[nodiscard]] Markup FirstScreen(const RunRecord& record);
[[nodiscard]] Markup RequirementsSection(const RunRecord& record);
[[nodiscard]] Markup WaiversSection(const RunRecord& record);

// counts.cc
[[nodiscard]] Markup CountsSection(const RunRecord& record);

// distribution_plots.cc
[[nodiscard]] Markup DistanceFigure(const RunRecord& record);
[[nodiscard]] Markup MarginFigure(const RunRecord& record);
[[nodiscard]] Markup DeflectionFigure(const RunRecord& record);
[[nodiscard]] Markup LatencyFigure(const RunRecord& record);

// pair_maps.cc
[[nodiscard]] Markup PairMapFigures(const RunRecord& record);

// sweep_strips.cc
[[nodiscard]] Markup SweepFigures(const RunRecord& record);

// findings.cc
[[nodiscard]] Markup FindingsSection(const RunRecord& record, const std::string& log_path);

// scope.cc
[[nodiscard]] Markup ScopeSection(const RunRecord& record);

// provenance.cc
[[nodiscard]] Markup ProvenanceSection(const RunRecord& record, const std::string& log_path);
[[nodiscard]] Markup SignOffSection(const RunRecord& record);

}  // namespace nearmiss

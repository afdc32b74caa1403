#include <algorithm>

#include "reports/chapters/budget.h"
#include "reports/chapters/documents.h"
#include "reports/chapters/motion_render.h"
#include "reports/chapters/parts.h"
#include "reports/chapters/proof_render.h"
#include "reports/chapters/scene.h"
#include "reports/chapters/search_render.h"
#include "reports/chapters/sections.h"
#include "reports/render/assets.h"
#include "reports/render/html.h"

namespace nearmiss {
namespace {

Markup PlotsSection(const RunRecord& record) {
  return SideBySide(DistanceFigure(record) + MarginFigure(record)) + PairMapFigures(record) +
         SweepFigures(record) + SideBySide(DeflectionFigure(record) + LatencyFigure(record));
}

}  // namespace

std::string RenderHtml(const RunRecord& record, const std::string& log_path) {
  Page page{fmt::format("{}: {} · nearmiss", record.name, NameOf(record.assessment.verdict)),
            FirstScreen(record),
            {{"parts", "Side by side", PartsSection(record)},
             {"requirements", "Requirements", RequirementsSection(record)},
             {"waivers", "Waivers", WaiversSection(record)},
             {"ground-test", "Ground test", GroundTestSection(record)},
             {"counts", "Counts", CountsSection(record)},
             {"plots", "Plots", PlotsSection(record)},
             {"findings", "Findings", FindingsSection(record, log_path)},
             {"coverage", "Coverage", SearchSection(record, log_path)},
             {"proof", "Proof", ProofSection(record, log_path)},
             {"scenarios", "Scenarios", MotionSection(record, log_path)},
             {"scope", "Scope", ScopeSection(record)},
             {"provenance", "Provenance", ProvenanceSection(record, log_path)},
             {"sign-off", "Sign-off", SignOffSection(record)}},
            Fill("<script>{}</script>", Markup::Trusted(std::string(ViewerScript()))) +
                SearchScripts(record) + ProofScripts(record) + MotionScripts(record)};
  const std::size_t room = budget::kPage - std::min(budget::kPage, RenderPage(page).size());
  page.scripts = SceneData(record, room) + page.scripts;
  return RenderPage(page);
}

}  // namespace nearmiss

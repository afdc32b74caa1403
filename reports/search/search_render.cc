#include "reports/search/search_render.h"

namespace nearmiss {

Markup SearchSection(const RunRecord&, const std::string&) { return {}; }
Markup SearchScripts(const RunRecord&) { return {}; }
std::string SearchMarkdown(const RunRecord&) { return {}; }
std::string SearchText(const RunRecord&) { return {}; }
Markup WitnessStudyHtml(const RunRecord&, const Finding&) { return {}; }

}  // namespace nearmiss

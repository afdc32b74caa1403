#include "reports/proof/proof_render.h"

namespace nearmiss {

Markup ProofSection(const RunRecord&, const std::string&) { return {}; }
Markup ProofScripts(const RunRecord&) { return {}; }
std::string ProofMarkdown(const RunRecord&) { return {}; }
std::string ProofText(const RunRecord&) { return {}; }

}  // namespace nearmiss

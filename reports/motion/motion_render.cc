#include "reports/motion/motion_render.h"

namespace nearmiss {

Markup MotionSection(const RunRecord&, const std::string&) { return {}; }
Markup MotionScripts(const RunRecord&) { return {}; }
std::string MotionMarkdown(const RunRecord&) { return {}; }
std::string MotionText(const RunRecord&) { return {}; }

}  // namespace nearmiss

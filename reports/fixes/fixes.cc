#include "reports/fixes/fixes.h"

#include <algorithm>
#include <map>

#include "base/figures.h"
#include "base/quoting.h"
#include "reports/verdict/words.h"

namespace nearmiss {

std::vector<Fix> FixesOf(const PartRecord& part) {
  std::map<std::pair<Cause, int>, Fix> groups;
  for (int index = 0; index < std::ssize(part.findings); ++index) {
    const Finding& finding = part.findings[index];
    int body = -1;
    if (finding.cause == Cause::kModel) {
      body = std::ranges::max(part.cell.pairs[finding.pair].bodies, {},
                              [&](int one) { return part.cell.bodies[one].most_protrusion; });
    }
    Fix& fix = groups[{finding.cause, body}];
    fix.findings.push_back(index);
    fix.misses += finding.count;
    fix.action = NameOf(finding.cause);
    fix.title = "Mend the " + fix.action;
    fix.detail = Explain(finding.cause);
    if (body < 0) continue;
    fix.about = {part.cell.bodies[body].name};
    fix.amount = part.cell.bodies[body].most_protrusion;
    fix.title = "Enlarge " + fix.about.front() + " by " + FormatLength(fix.amount.value_or(0));
    fix.is_repairable = true;
  }
  std::vector<Fix> fixes;
  for (auto& entry : groups) fixes.push_back(std::move(entry.second));
  std::ranges::stable_sort(fixes, std::greater(), &Fix::misses);
  return fixes;
}

std::string RepairCommand(const PartRecord& part) {
  return "nearmiss fit " + ShellQuoted(part.provenance.campaign_file) + " --repair --out repaired";
}

}  // namespace nearmiss

#include "tests/search/planted_faults/expected_fixes.h"

#include <algorithm>

#include "harness/judge/new_record.h"
#include "harness/prove/enclosure.h"
#include "reports/tally/tally.h"
#include "tests/search/planted_faults/trials.h"

namespace nearmiss::test {

bool ExpectedFix::IsMetBy(const Fix& fix, const Cell& cell) const {
  std::vector<std::string> names = bodies;
  for (const int joint : joints) names.push_back(cell.joints[joint].name);
  const auto is_named = [&](const std::string& name) {
    return std::ranges::count(fix.about, name) > 0;
  };
  return fix.action == action &&
         (names.empty() ? fix.about.empty() : std::ranges::all_of(names, is_named));
}

ExpectedFix ExpectedFixOf(const Fault& fault) {
  // By the start of the fault's name.
  const std::vector<std::pair<std::string, ExpectedFix>> expected = {
      {"A forearm's radius", {"enlarge", {"left/forearm"}}},
      {"An upper arm's capsule", {"enlarge", {"right/upper_arm"}}},
      {"A row of spheres", {"enlarge", {"right/upper_arm"}}},
      {"A payload's bounding", {"enlarge", {"payload"}}},
      {"A camera bracket", {"enlarge", {"left/forearm"}}},
      {"A 2 mm screw", {"enlarge", {"right/forearm"}}},
      {"A 10 mm pin", {"enlarge", {"right/tool"}}},
      {"A payload forgotten", {"add_model", {"payload"}}},
      {"A 5 mm obstacle", {"add_model", {"bead"}}},
      {"An obstacle 2 mm", {"enlarge", {"post"}}},
      {"A tool excluded", {"check_pair", {"left/tool", "left/base"}}},
      {"A payload excluded", {"check_pair", {"payload", "lamp"}}},
      {"A DH offset", {"fix_code", {"left/upper_arm"}}},
      {"A link 1 mm", {"fix_code", {"right/forearm"}}},
      {"A base 1 mm", {"fix_code", {"right/base"}}},
      {"A wrist joint's sign", {"fix_code", {"left/tool"}}},
      {"A stale transform", {"fix_code", {"left/tool"}}},
      {"Angles looked up", {"fix_code"}},
      {"A joint clamped", {"fix_code", {}, {1}}},
      {"No envelope", {"allow_deflection"}},
      {"An envelope without one", {"allow_deflection", {"left/shoulder"}}},
      {"One pair is never", {"check_pair", {"left/wrist", "right/shoulder"}}},
      {"A bead wholly", {"fix_code", {"payload", "bead"}}},
      {"Segments within", {"fix_code", {"left/forearm", "right/forearm"}}},
      {"Boxes with faces", {"fix_code", {"payload", "table"}}},
      {"No answer within 0.01°", {"fix_code", {}, {1, 3}}},
      {"The same, for one pair", {"fix_code", {"right/wrist", "table"}}},
      {"No answer within 1 µrad", {"fix_code", {}, {9}}},
      {"No answer with three", {"fix_code", {}, {0, 3, 12}}},
      {"No answer with elbow", {"fix_code", {}, {10, 12}}},

      {"A wrist's sphere", {"enlarge", {"right/wrist"}}},
      {"A table 3 mm", {"enlarge", {"table"}}},
      {"A forearm excluded", {"check_pair", {"left/forearm", "post"}}},
      {"A grasp 3 mm", {"fix_code", {"payload"}}},
      {"An elbow's zero", {"fix_code", {"right/forearm"}}},
      {"An envelope without an elbow's", {"allow_deflection", {"right/forearm"}}},
      {"Two lone capsules", {"fix_code"}},
      {"The broad phase", {"fix_code", {"post"}}},
      {"No answer with one joint", {"fix_code", {}, {4}}},
      {"A table of sines", {"fix_code", {}, {7}}}};
  const auto found = std::ranges::find_if(
      expected, [&](const auto& entry) { return fault.name.starts_with(entry.first); });
  if (found == expected.end()) throw std::logic_error("no fix is expected of: " + fault.name);
  return found->second;
}

std::vector<Fix> FixesOfTheMix(const PreparedCell& prepared, double share) {
  const Samplers samplers = MakeSamplers(prepared.campaign);
  PartRecord record = BeginRecord(prepared.campaign, samplers);
  AddProtrusions(prepared, record.cell.bodies);
  Tally tally(record, prepared.campaign.acceptance, prepared.checker_cap);
  Judge judge(prepared);
  for (const char* kind : {"boundary", "corners", "hunt"}) {
    const int index = SamplerOfKind(prepared.campaign, kind);
    const Sampler& sampler = *samplers[index];
    for (int unit = 0; unit < share * static_cast<double>(sampler.units()); ++unit)
      tally.Add(judge.JudgeUnit(sampler, index, unit));
  }
  tally.Finish();
  return FixesOf(record);
}

}  // namespace nearmiss::test

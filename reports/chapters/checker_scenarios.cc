#include "reports/chapters/chapters.h"
#include "reports/record/motion_record.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kMostAlarmsShown = 10;

std::string LeadLabel(const std::optional<double>& lead) {
  if (!lead) return "never";
  return FormatTime(std::abs(*lead)) + (*lead < 0 ? " late" : " early");
}

Blocks AlarmResults(const CellRecord& cell, const ScenarioRecord& scenario,
                    const CheckerResults& results, const std::string& id) {
  Table table(id, "rrllr", {"motion", "contact at", "pair", "envelope", "alarm"});
  for (const ContactAlarm& alarm : First(kMostAlarmsShown, results.alarms)) {
    table.Add({FormatCount(alarm.motion), fmt::format("{:.3f} s", alarm.time),
               PairLabel(cell, alarm.pair), Label(alarm.envelope), LeadLabel(alarm.lead)});
  }
  const Paragraph counts{
      fmt::format("Along {}, the checker alarmed before {} of {}. It also alarmed in {} of {}.{}",
                  scenario.name, FormatCount(results.contacts - results.unwarned),
                  CountOf(results.contacts, "contact"), FormatCount(results.false_alarms),
                  CountOf(results.clear_cycles, "clear cycle"),
                  results.contacts > std::ssize(table.rows) ? " These alarms came latest:" : "")};
  return {counts, When(!table.rows.empty(), table)};
}

Blocks EdgeResults(const CellRecord& cell, const ScenarioRecord& scenario,
                   const CheckerResults& results) {
  return {
      Paragraph{fmt::format("In {}, {} of {} found an edge that passes at a step of {:.3g} "
                            "(longest_valid_segment_fraction {:.3g}) and collides. {}",
                            scenario.name, FormatCount(scenario.UnsafeEdges()),
                            CountOf(scenario.counts.motions, "search", "searches"), results.step,
                            results.step / results.extent, ProvenStepInWords(cell, scenario))}};
}

}  // namespace

Blocks CheckerScenarios(const CellRecord& cell, const MotionRecord& motion) {
  Blocks blocks;
  const std::vector<ScenarioRecord>& scenarios = motion.scenarios;
  const bool has_others =
      std::ranges::any_of(scenarios, [](const auto& one) { return !one.checker; });
  for (const ScenarioRecord& scenario : scenarios) {
    if (!scenario.checker) continue;
    const std::string id = fmt::format("scenario-alarms-{}", blocks.size());
    blocks.emplace_back(Blocks{When(has_others || !blocks.empty(), Gap{}),
                               scenario.HuntsEdges()
                                   ? EdgeResults(cell, scenario, *scenario.checker)
                                   : AlarmResults(cell, scenario, *scenario.checker, id)});
  }
  return blocks;
}

}  // namespace nearmiss::reports

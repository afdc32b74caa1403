#include "reports/chapters/motion_render.h"

#include "base/figures.h"
#include "reports/chapters/motion_view.h"
#include "reports/chapters/phrases.h"
#include "reports/record/motion_record.h"
#include "reports/render/assets.h"
#include "reports/render/html.h"
#include "reports/render/markdown.h"
#include "reports/render/text_table.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

/// The first row is the headings. The first column is text, and the others figures.
using ScenarioRows = std::vector<std::vector<std::string>>;

bool HasScenarios(const RunRecord& record) {
  return record.motion && !record.motion->scenarios.empty();
}

std::string AlignmentOf(const ScenarioRows& rows) {
  return std::string(rows.front().size(), 'r').replace(0, 1, 1, 'l');
}

ScenarioRows TruthRows(const RunRecord& record) {
  ScenarioRows rows = {{"scenario", "motions", "contacts", "least clearance"}};
  if (record.worst_case_assessed) {
    rows[0].emplace_back("worst-case contacts");
    rows[0].emplace_back("least clearance");
  }
  for (const ScenarioRecord& scenario : record.motion->scenarios) {
    std::vector<std::string> row = {scenario.name, FormatCount(scenario.counts.motions)};
    if (scenario.counts.motions != scenario.planned)
      row[1] += " of " + FormatCount(scenario.planned);
    for (const Envelope envelope : AssessedEnvelopes(record)) {
      const MotionOutcome& outcome = scenario.outcomes[envelope];
      row.push_back(FormatCount(outcome.contacts));
      if (outcome.undecided > 0) {
        row.back() += fmt::format(", {} undecided", FormatCount(outcome.undecided));
      }
      row.push_back(outcome.least_clearance
                        ? fmt::format("{}{}", outcome.least_pair < 0 ? "over " : "",
                                      FormatLength(*outcome.least_clearance))
                        : "");
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

ScenarioRows MonitorRows(const RunRecord& record) {
  ScenarioRows rows = {{"scenario", "threats", "paused", "stopped", "needless", "late", "tunnelled",
                        "unnoticed", "thresholds missed", "least lead"}};
  for (const ScenarioRecord& scenario : record.motion->scenarios) {
    if (!scenario.monitored) continue;
    const MotionCounts& counts = scenario.counts;
    std::vector<std::string>& row = rows.emplace_back(1, scenario.name);
    for (const std::int64_t count :
         {counts.threats, counts.paused, counts.emergency_stops, counts.needless_stops,
          counts.late_stops, counts.tunnelled, counts.unnoticed, counts.missed_thresholds}) {
      row.push_back(FormatCount(count));
    }
    row.push_back(scenario.least_warning_lead ? FormatTime(*scenario.least_warning_lead) : "");
  }
  return rows;
}

std::string MonitorSentence(const MotionRecord& motion) {
  const ScenarioRecord all = motion.Monitored();
  const MotionCounts& counts = all.counts;
  const auto mean = [](std::int64_t nanoseconds, std::int64_t count) {
    return FormatTime(1e-9 * static_cast<double>(nanoseconds) / static_cast<double>(count));
  };
  std::string text = fmt::format("Under test: {}.", motion.monitor);
  if (counts.cycles > 0) {
    text += fmt::format(" A cycle took {} on average, and {} at worst.",
                        mean(counts.cycle_ns, counts.cycles), FormatTime(all.worst_cycle_time));
  }
  if (counts.replans > 0) {
    text += fmt::format(" Of {}, {} found a path that the oracle verified, in {} on average.",
                        CountOf(counts.replans, "replan"), FormatCount(counts.replans_solved),
                        mean(counts.replan_ns, counts.replans));
  }
  if (counts.replans_refused > 0) {
    text += fmt::format(" The oracle refused {}.", CountOf(counts.replans_refused, "path"));
  }
  return text;
}

/// A line for each scenario's gravest fault.
std::vector<std::string> FaultLines(const MotionRecord& motion) {
  std::vector<std::string> lines;
  for (const ScenarioRecord& scenario : motion.scenarios) {
    if (scenario.witnesses.empty()) continue;
    const MotionWitness& witness = scenario.witnesses.front();
    if (witness.fault < MotionFault::kUndecided) continue;
    lines.push_back(fmt::format("{}: {}", scenario.WitnessId(witness), witness.story));
  }
  return lines;
}

Markup ScenarioHtml(const char* id, const ScenarioRows& rows) {
  HtmlTable table(id, AlignmentOf(rows), {rows.front().begin(), rows.front().end()});
  for (std::size_t i = 1; i < rows.size(); ++i) table.Add({rows[i].begin(), rows[i].end()});
  return table.Render();
}

std::string ScenarioText(const ScenarioRows& rows) {
  TextTable table(AlignmentOf(rows));
  for (const std::vector<std::string>& row : rows) table.Add(row);
  return table.Render() + "\n";
}

}  // namespace

Markup MotionSection(const RunRecord& record, const std::string& log_path) {
  if (!HasScenarios(record)) return {};
  Markup section = ScenarioHtml("scenario-truth", TruthRows(record));
  if (const ScenarioRows rows = MonitorRows(record); rows.size() > 1) {
    section += Heading("The monitor") + Paragraph(MonitorSentence(*record.motion)) +
               ScenarioHtml("scenario-monitor", rows) +
               Note(
                   "Each figure counts motions. A threat ends in contact if no monitor acts, and "
                   "the lead is from the first warning to that contact. A stop is needless if the "
                   "motion would have stayed beyond the warning distance. A contact is late if a "
                   "stop was under way, tunnelled if it came and went between two cycles, and "
                   "otherwise unnoticed.");
  }
  return section + MotionWitnessViews(record, log_path);
}

Markup MotionScripts(const RunRecord& record) {
  if (!HasScenarios(record)) return {};
  return Fill("<script>{}</script>", Markup::Trusted(std::string(MotionScript())));
}

std::string MotionMarkdown(const RunRecord& record) {
  if (!HasScenarios(record)) return {};
  const auto table = [](const ScenarioRows& rows) {
    return MarkdownTable(AlignmentOf(rows), rows) + "\n";
  };
  std::string text = "## Scenarios\n\n" + table(TruthRows(record));
  if (const ScenarioRows rows = MonitorRows(record); rows.size() > 1) {
    text += MarkdownText(MonitorSentence(*record.motion)) + "\n\n" + table(rows);
  }
  const std::vector<std::string> faults = FaultLines(*record.motion);
  for (const std::string& line : faults) text += fmt::format("- {}\n", MarkdownText(line));
  return faults.empty() ? text : text + "\n";
}

std::string MotionText(const RunRecord& record) {
  if (!HasScenarios(record)) return {};
  std::string text = "Scenarios\n" + ScenarioText(TruthRows(record));
  if (const ScenarioRows rows = MonitorRows(record); rows.size() > 1) {
    text += Wrap(MonitorSentence(*record.motion), "", "") + ScenarioText(rows);
  }
  const std::vector<std::string> faults = FaultLines(*record.motion);
  for (const std::string& line : faults) text += Wrap(line, "  ", "    ");
  return faults.empty() ? text : text + "\n";
}

}  // namespace nearmiss

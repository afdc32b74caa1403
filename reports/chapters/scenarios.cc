#include "base/stable_sort.h"
#include "reports/chapters/chapters.h"
#include "reports/record/motion_record.h"
#include "reports/render/assets.h"

namespace nearmiss::reports {
namespace {

Blocks TruthTable(const MotionRecord& motion, const std::vector<Envelope>& envelopes) {
  Table table("scenario-truth", "lrrr", {"scenario", "motions", "contacts", "least clearance"});
  if (envelopes.size() > 1) {
    table.alignment += "rr";
    table.headings.insert(table.headings.end(), {"worst-case contacts", "least clearance"});
  }
  for (const ScenarioRecord& scenario : motion.scenarios) {
    if (scenario.checker) continue;
    std::string motions = FormatCount(scenario.counts.motions);
    if (scenario.counts.motions != scenario.planned)
      motions += " of " + FormatCount(scenario.planned);
    Row& row = table.rows.emplace_back(Row{scenario.name, motions});
    for (const Envelope envelope : envelopes) {
      const MotionOutcome& outcome = scenario.outcomes[envelope];
      const std::string undecided = ", " + FormatCount(outcome.undecided) + " undecided";
      row.emplace_back(FormatCount(outcome.contacts) + (outcome.undecided > 0 ? undecided : ""));
      const char* over = outcome.least_pair < 0 ? "over " : "";
      row.emplace_back(outcome.least_clearance ? over + FormatLength(*outcome.least_clearance)
                                               : "");
    }
  }
  return {When(!table.rows.empty(), table)};
}

/// The worst files of each folder.
Blocks FolderTables(const MotionRecord& motion) {
  constexpr std::size_t kMostShown = 20;
  Blocks blocks;
  for (const ScenarioRecord& scenario : motion.scenarios) {
    std::vector<FileResult> files = scenario.files;
    if (files.empty()) continue;
    StableSort(files, {}, [](const FileResult& one) {
      return std::pair(-static_cast<int>(one.fault), one.least_clearance);
    });
    Table table(fmt::format("scenario-files-{}", blocks.size()), "llr",
                {"file of " + scenario.name, "fault", "least clearance"});
    for (const FileResult& one : First(kMostShown, files)) {
      table.Add({one.file, NameOf(one.fault),
                 one.least_clearance ? FormatLength(*one.least_clearance) : ""});
    }
    const Paragraph more{
        fmt::format("These are the worst of {} files; summary.json has all.", files.size())};
    blocks.emplace_back(Blocks{Gap{}, table, When(files.size() > kMostShown, more)});
  }
  return blocks;
}

std::string MonitorSentence(const MotionRecord& motion) {
  const ScenarioRecord all = motion.Monitored();
  const MotionCounts& counts = all.counts;
  std::string text = fmt::format("Under test: {}.", motion.monitor);
  if (const auto mean = RatioOf(counts.cycle_ns, counts.cycles, 1e-9)) {
    text += fmt::format(" A cycle took {} on average, and {} at worst.", FormatTime(*mean),
                        FormatTime(all.worst_cycle_time));
  }
  if (const auto mean = RatioOf(counts.replan_ns, counts.replans, 1e-9)) {
    text += fmt::format(" Of {}, {} found a path that the oracle verified, in {} on average.",
                        CountOf(counts.replans, "replan"), FormatCount(counts.replans_solved),
                        FormatTime(*mean));
  }
  if (counts.replans_refused > 0) {
    text += fmt::format(" The oracle refused {}.", CountOf(counts.replans_refused, "path"));
  }
  return text;
}

Blocks MonitorResults(const MotionRecord& motion) {
  Table table("scenario-monitor", "lrrrrrrrrr",
              {"scenario", "threats", "paused", "stopped", "needless", "late", "tunnelled",
               "unnoticed", "thresholds missed", "least lead"});
  for (const ScenarioRecord& scenario : motion.scenarios) {
    if (!scenario.monitored) continue;
    const MotionCounts& counts = scenario.counts;
    Row& row = table.rows.emplace_back(Row{scenario.name});
    for (const std::int64_t count :
         {counts.threats, counts.paused, counts.emergency_stops, counts.needless_stops,
          counts.late_stops, counts.tunnelled, counts.unnoticed, counts.missed_thresholds}) {
      row.emplace_back(FormatCount(count));
    }
    row.emplace_back(scenario.least_warning_lead ? FormatTime(*scenario.least_warning_lead) : "");
  }
  if (table.rows.empty()) return {};
  const Note terms{
      "Each figure counts motions. A threat ends in contact if no monitor acts, and the lead is "
      "from the first warning to that contact. A stop is needless if the motion would have stayed "
      "beyond the warning distance. A contact is late if a stop was under way, tunnelled if it "
      "came and went between two cycles, and otherwise unnoticed."};
  return {Only(kHtml, Heading{"The monitor"}), Gap{}, Paragraph{MonitorSentence(motion)}, table,
          Only(kHtml, terms)};
}

/// A line for each scenario's gravest fault, where the witnesses cannot be shown.
Blocks GravestFaults(const MotionRecord& motion) {
  std::vector<std::string> lines;
  for (const ScenarioRecord& scenario : motion.scenarios) {
    if (scenario.witnesses.empty()) continue;
    const MotionWitness& witness = scenario.witnesses.front();
    if (witness.fault < MotionFault::kUndecided) continue;
    lines.push_back(fmt::format("{}: {}", scenario.WitnessId(witness), witness.story));
  }
  if (lines.empty()) return {};
  return {Only(kMarkdown, ListOf(lines)), Only(kTerminal, Gap{}, Indented{Paragraphs(lines, 2)})};
}

}  // namespace

Blocks ScenariosChapter(const LoggedRun& run) {
  const PartRecord& record = run.record;
  if (!record.motion || record.motion->scenarios.empty()) return {};
  const MotionRecord& motion = *record.motion;
  const std::vector<Envelope> envelopes = MotionEnvelopes(&motion, record.worst_case_assessed);
  return {TruthTable(motion, envelopes),
          MonitorResults(motion),
          CheckerScenarios(record.cell, motion),
          FolderTables(motion),
          GravestFaults(motion),
          Only(kHtml, ScenarioWitnesses(record.cell, motion, envelopes, run.log_path)),
          Script{MotionScript()}};
}

}  // namespace nearmiss::reports

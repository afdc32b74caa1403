#include <utility>

#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kReasonsOnFirstScreen = 6;
constexpr const char* kNoWorstCase = "No deflection is given, so the worst case was not assessed.";

std::string TimeLimitCaveat(const Statistics& statistics) {
  std::string shares;
  for (const SamplerRecord& sampler : statistics.samplers) {
    const double share = static_cast<double>(sampler.units_done) /
                         static_cast<double>(std::max<std::int64_t>(sampler.units, 1));
    shares += fmt::format("{} {} of {}", shares.empty() ? ", after" : ",", FormatShare(share),
                          sampler.kind);
  }
  return fmt::format("The time limit ended the run{}. The verdict is on what was done.", shares);
}

Tiles MainFigures(const RunRecord& record) {
  const Statistics& statistics = record.statistics;
  std::vector<Tile> tiles = {{"Samples", FormatCount(record.Samples()),
                              CountOf(std::ssize(record.cell.pairs), "pair") + " in each"}};
  for (const Envelope envelope : AssessedEnvelopes(record)) {
    const Counts& counts = statistics.counts[envelope];
    std::string detail = "of " + CountOf(counts.Hazards(), "hazard");
    if (counts.masked_misses > 0)
      detail += "; " + FormatCount(counts.masked_misses) + " more masked";
    tiles.push_back(
        {fmt::format("Misses, {}", Label(envelope)), FormatCount(counts.false_negatives), detail});
  }
  if (const std::optional<double> rate = statistics.random_counts[kNominal].FalsePositiveRate()) {
    tiles.push_back({"False-positive rate", FormatShare(*rate), "nominal, random samples"});
  }
  if (const std::int64_t failures = statistics.counts[kNominal].failures; failures > 0) {
    tiles.push_back({"No answer", FormatCount(failures), "crashes, hangs and nonsense"});
  }
  tiles.push_back({"Findings", FormatCount(std::ssize(record.findings)),
                   record.counts_masked ? "masked misses included" : "masked misses unknown"});
  return {tiles};
}

/// The log keeps a remedy as one text, so each sentence is set as a step. Only the page's bullets
/// depend on where the text is split.
Remedy RemedyOf(const Reason& reason) {
  Remedy remedy{{}, reason.campaign_lines};
  std::string_view rest = reason.remedy;
  for (std::size_t stop = 0; (stop = rest.find(". ")) != std::string_view::npos;) {
    remedy.steps.emplace_back(rest.substr(0, stop + 1));
    rest.remove_prefix(stop + 2);
  }
  if (!reason.remedy.empty()) remedy.steps.emplace_back(rest);
  return remedy;
}

ListItem ReasonItem(const Reason& reason) { return {reason.problem, {RemedyOf(reason)}}; }

/// Each remedy stands beside the problems that it mends: its own, and those before it with none.
Blocks ReasonsInFull(const std::vector<Reason>& reasons) {
  Blocks blocks;
  List why;
  const std::span<const Reason> shown = First(kReasonsOnFirstScreen, reasons);
  for (const Reason& reason : shown) {
    why.items.push_back({reason.problem});
    if (!reason.remedy.empty() || !reason.campaign_lines.empty() || &reason == &shown.back()) {
      blocks.push_back(WhyBesideNext(std::exchange(why, {}), RemedyOf(reason)));
    }
  }
  const std::span<const Reason> further = After(kReasonsOnFirstScreen, reasons);
  if (further.empty()) return blocks;
  List list;
  if (const std::int64_t left = AddWithin(budget::kReasons, list, further, ReasonItem); left > 0) {
    list.items.push_back({Inline(Fill("{} more are in the log's <code>/record</code>.", left))});
  }
  return {blocks, Folded{CountOf(std::ssize(further), "more reason"), {list}}};
}

Block Acceptance(const RunRecord& record) {
  const auto passed =
      std::ranges::count(record.assessment.criteria, Result::kPassed, &Criterion::result);
  std::vector<std::string> why = {fmt::format("No requirement failed, and {} passed.", passed)};
  for (const Envelope envelope : AssessedEnvelopes(record)) {
    const Counts& random = record.statistics.random_counts[envelope];
    if (random.Samples() == 0) continue;
    why.push_back(fmt::format(
        "With 95% confidence, a uniformly drawn configuration is a miss with probability at "
        "most {} ({}).",
        MissBound(random), Label(envelope)));
  }
  if (record.statistics.random_counts[kNominal].Samples() == 0) {
    why.emplace_back("No random samples were drawn, so there is no confidence bound.");
  }
  const Text read =
      "Read " + LinkTo("#scope", "what this run does not prove") + ", and check the allowed pairs.";
  const Text sign =
      LinkTo("#sign-off", "Sign") + " the report, and keep the log as the baseline for later runs.";
  return WhyBesideNext(ListOf(why), List{{{read}, {sign}}});
}

Blocks TerminalOpening(const RunRecord& record, const List& reasons) {
  Blocks blocks = {Line{VerdictLine(record)}};
  if (!record.worst_case_assessed) blocks.emplace_back(Caveat{kNoWorstCase});
  if (record.time_limited) blocks.emplace_back(Caveat{TimeLimitCaveat(record.statistics)});
  List list = Shortened(reasons, "the report");
  for (const WaiverRecord& waiver : record.assessment.waivers) {
    list.items.push_back({WaiverSentence(waiver)});
  }
  return list.items.empty() ? blocks : Blocks{blocks, Gap{}, list};
}

}  // namespace

Tone ToneOf(Verdict verdict) {
  if (verdict == Verdict::kAccepted) return Tone::kGood;
  return verdict == Verdict::kRejected ? Tone::kBad : Tone::kDoubt;
}

std::vector<std::string> Caveats(const RunRecord& record) {
  std::vector<std::string> caveats;
  if (!record.complete) {
    caveats.push_back(fmt::format("The run is unfinished: {}. Every figure covers only its {}.",
                                  record.stop_reason, CountOf(record.Samples(), "sample")));
  }
  if (record.time_limited) caveats.push_back(TimeLimitCaveat(record.statistics));
  if (!record.counts_masked) {
    caveats.emplace_back(
        "The checker does not name all its pairs, so one pair's alarm may hide another's miss.");
  }
  if (!record.worst_case_assessed) caveats.emplace_back(kNoWorstCase);
  if (const auto waived = std::ranges::count(record.findings, true, &Finding::waived); waived > 0) {
    caveats.push_back(
        fmt::format("The verdict leaves out the misses of {}.", CountOf(waived, "waived finding")));
  }
  return caveats;
}

Block WhyBesideNext(const List& why, const Block& next) {
  return Element{"div", Fill(R"(class="halves reasons")"), {why, next}};
}

Banner VerdictBanner(const RunRecord& record) {
  const std::string& started = record.provenance.started;
  return {ToneOf(record.assessment.verdict),
          fmt::format("Collision checker acceptance report · {} · {}", record.name,
                      started.substr(0, started.find('T'))),
          NameOf(record.assessment.verdict), "Under test: " + record.subject};
}

Blocks VerdictOpening(const RunRecord& record) {
  const Assessment& assessment = record.assessment;
  Blocks caveats;
  for (const std::string& caveat : Caveats(record)) caveats.emplace_back(Caveat{caveat});
  List reasons;
  for (const Reason& reason : assessment.reasons) reasons.items.push_back(ReasonItem(reason));
  const bool is_accepted = assessment.verdict == Verdict::kAccepted;
  return {Only(kHtml, caveats, MainFigures(record),
               SideBySide{{Heading{"Why"}, Heading{"What to do next"}}},
               is_accepted ? Acceptance(record) : ReasonsInFull(assessment.reasons)),
          Only(kMarkdown, Heading{Text(record.name) + ": " + NameOf(assessment.verdict), 2},
               Line{VerdictLine(record)}, caveats,
               When(!reasons.items.empty(), Shortened(reasons, "report.html"))),
          Only(kTerminal, TerminalOpening(record, reasons))};
}

}  // namespace nearmiss::reports

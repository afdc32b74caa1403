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

Tiles MainFigures(const PartRecord& record) {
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

Remedy RemedyOf(const Reason& reason) {
  Remedy remedy{reason.more_remedies, reason.campaign_lines};
  if (!reason.remedy.empty()) remedy.steps.insert(remedy.steps.begin(), reason.remedy);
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

Block Acceptance(const PartRecord& record) {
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

Line FirstLine(const LoggedRun& run) {
  const std::int64_t more = std::ssize(run.whole.parts) - 1;
  return {VerdictLine(VerdictOf(run.whole), run.record.subject) +
          (more > 0
               ? fmt::format(" ({}), and {}", run.record.PartName(), CountOf(more, "more part"))
               : "")};
}

Blocks TerminalOpening(const LoggedRun& run, const List& reasons) {
  const PartRecord& record = run.record;
  Blocks blocks = {FirstLine(run)};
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

std::vector<std::string> Caveats(const PartRecord& record) {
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

Banner VerdictBanner(const LoggedRun& run) {
  const std::string& started = run.record.provenance.started;
  const Verdict verdict = VerdictOf(run.whole);
  return {ToneOf(verdict),
          fmt::format("Collision checker acceptance report · {} · {}", run.record.name,
                      started.substr(0, started.find('T'))),
          NameOf(verdict), "Under test: " + run.record.subject};
}

Blocks VerdictOpening(const LoggedRun& run) {
  const PartRecord& record = run.record;
  const Verdict verdict = VerdictOf(run.whole);
  const Caveat one_part{fmt::format(
      "That is the verdict on all {}. This page has the figures of {}, which by itself is {}.",
      CountOf(std::ssize(run.whole.parts), "part"), record.PartName(),
      NameOf(record.assessment.verdict))};
  Blocks caveats;
  for (const std::string& caveat : Caveats(record)) caveats.emplace_back(Caveat{caveat});
  const std::vector<Reason> all = ReasonsOf(run.whole);
  List reasons;
  for (const Reason& reason : all) reasons.items.push_back(ReasonItem(reason));
  return {Only(kHtml, When(run.whole.parts.size() > 1, one_part), caveats, MainFigures(record),
               SideBySide{{Heading{"Why"}, Heading{"What to do next"}}},
               verdict == Verdict::kAccepted ? Acceptance(record) : ReasonsInFull(all)),
          Only(kMarkdown, Heading{Text(record.name) + ": " + NameOf(verdict), 2}, FirstLine(run),
               caveats, When(!reasons.items.empty(), Shortened(reasons, "report.html"))),
          Only(kTerminal, TerminalOpening(run, reasons))};
}

}  // namespace nearmiss::reports

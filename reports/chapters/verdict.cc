#include <fmt/format.h>

#include <utility>

#include "base/transformed.h"
#include "reports/chapters/chapters.h"
#include "reports/record/chain_record.h"
#include "reports/record/motion_record.h"
#include "reports/record/search_record.h"
#include "reports/verdict/compliance.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kReasonsOnFirstScreen = 6;
constexpr std::size_t kReasonsBesideFixes = 4;

Tone ToneOf(Verdict verdict) {
  if (verdict == Verdict::kAccepted) return Tone::kGood;
  return verdict == Verdict::kRejected ? Tone::kBad : Tone::kDoubt;
}

const char* NoWorstCase(const PartRecord& record) {
  return MotionEnvelopes(record.motion.get(), record.worst_case_assessed).size() > 1
             ? "No deflection is given, so only the motions with a tracking error have a worst "
               "case."
             : "No deflection is given, so the worst case was not assessed.";
}

std::string TimeLimitCaveat(const Statistics& statistics) {
  std::string shares;
  for (const SamplerRecord& sampler : statistics.samplers) {
    const double share = FractionOf(sampler.units_done, std::max<std::int64_t>(sampler.units, 1));
    shares += fmt::format("{} {} of {}", shares.empty() ? ", after" : ",", FormatShare(share),
                          sampler.kind);
  }
  return fmt::format("The time limit ended the run{}. The verdict is on what was done.", shares);
}

std::vector<std::string> NeverNearCaveat(const PartRecord& record) {
  if (!record.search || record.statistics.samplers.empty()) return {};
  const std::vector<int> never = record.search->PairsNeverNear();
  if (never.empty()) return {};
  const std::int64_t apart = std::ranges::count_if(
      never, [&](int pair) { return IsProvenApart(record.diagnosis.get(), pair); });
  const std::int64_t far = record.search->PairsOutOfReach();
  return {fmt::format(
      "{} never came near, of {}, so the checker was not tested on {}; {} proven apart.{}",
      CountOf(std::ssize(never), "pair"), FormatCount(std::ssize(record.cell.pairs)),
      never.size() == 1 ? "it" : "them", apart == 0 ? "none is" : CountOf(apart, "is", "are"),
      far > 0 ? fmt::format(" Another {} out of reach.", CountOf(far, "is", "are")) : "")};
}

/// That of an engine whose model is the truth.
std::vector<std::string> OwnShapesCaveat(const PartRecord& record) {
  for (const Assumption& one : record.assumptions) {
    if (one.kind == "engine" && one.about == std::vector<std::string>{"truth"})
      return {one.text + "."};
  }
  return {};
}

void AddSampleTiles(const LoggedRun& run, std::vector<Tile>& tiles) {
  PerEnvelope<Counts> sums;
  std::optional<double> rate;
  bool has_samplers = false;
  bool has_worst_case = false;
  for (const PartRecord* part : run.Parts()) {
    for (const Envelope envelope : AssessedEnvelopes(part->worst_case_assessed))
      sums[envelope] += part->statistics.counts[envelope];
    rate = std::max(rate, part->statistics.random_counts[kNominal].FalsePositiveRate());
    has_samplers = has_samplers || !part->HasOnlyScenarios();
    has_worst_case = has_worst_case || part->worst_case_assessed;
  }
  if (!has_samplers) return;
  const bool is_sum = run.IsOfSeveralParts();
  tiles.push_back({"Samples", FormatCount(sums[kNominal].Samples()),
                   is_sum ? "summed over the parts"
                          : CountOf(std::ssize(run.record.cell.pairs), "pair") + " in each"});
  for (const Envelope envelope : kEnvelopes) {
    if (envelope == kWorstCase && !has_worst_case) continue;
    const Counts& counts = sums[envelope];
    std::string detail = "of " + CountOf(counts.Hazards(), "hazard");
    if (counts.masked_misses > 0)
      detail += "; " + FormatCount(counts.masked_misses) + " more masked";
    tiles.push_back(
        {fmt::format("Misses, {}", Label(envelope)), FormatCount(counts.false_negatives), detail});
  }
  if (rate) {
    tiles.push_back({"False-positive rate", FormatShare(*rate),
                     is_sum ? "nominal, in the worst part" : "nominal, random samples"});
  }
  if (const std::int64_t failures = sums[kNominal].failures; failures > 0) {
    tiles.push_back({"No answer", FormatCount(failures), "crashes, hangs and nonsense"});
  }
}

void AddMotionTiles(const LoggedRun& run, std::vector<Tile>& tiles) {
  std::int64_t motions = 0;
  PerEnvelope<std::int64_t> contacts{};
  for (const PartRecord* part : run.Parts()) {
    if (!part->motion) continue;
    for (const ScenarioRecord& scenario : part->motion->scenarios)
      motions += scenario.counts.motions;
    for (const Envelope envelope : MotionEnvelopes(part->motion.get(), part->worst_case_assessed))
      contacts[envelope] += MotionsWithContact(part->motion.get(), envelope);
  }
  if (motions == 0) return;
  std::string detail = "of " + CountOf(motions, "motion");
  if (contacts[kWorstCase] > contacts[kNominal])
    detail += "; " + FormatCount(contacts[kWorstCase]) + " in the worst case";
  tiles.push_back({"Motions with a contact", FormatCount(contacts[kNominal]), detail});
}

Tiles MainFigures(const LoggedRun& run) {
  std::vector<Tile> tiles;
  AddSampleTiles(run, tiles);
  const bool has_samples = !tiles.empty();
  AddMotionTiles(run, tiles);
  std::int64_t findings = 0;
  for (const PartRecord* part : run.Parts()) findings += std::ssize(part->findings);
  const bool counts_masked = std::ranges::all_of(run.Parts(), &PartRecord::counts_masked);
  // Findings come from samples alone, so a 0 would mislead beside any other fault.
  if (findings > 0 || (has_samples && VerdictOf(run.whole) == Verdict::kAccepted)) {
    tiles.push_back({"Findings", FormatCount(findings),
                     counts_masked ? "masked misses included" : "masked misses unknown"});
  }
  return {tiles};
}

Remedy RemedyOf(const Reason& reason) {
  Remedy remedy{reason.more_remedies, reason.campaign_lines};
  if (!reason.remedy.empty()) remedy.steps.insert(remedy.steps.begin(), reason.remedy);
  return remedy;
}

ListItem ReasonItem(const Reason& reason) { return {Message(reason.problem), {RemedyOf(reason)}}; }

Blocks AllOfReasons(std::span<const Reason> reasons) {
  List list;
  if (const std::int64_t left = AddWithin(budget::kReasons, list, reasons, ReasonItem); left > 0)
    list.items.push_back(
        {FormatCount(left) + " more are in the log's " + Literal("/record") + "."});
  return {list};
}

/// How many reasons the first screen has room for, with their remedies.
std::size_t RoomForReasons(const LoggedRun& run) {
  return run.fixes.empty() ? kReasonsOnFirstScreen : kReasonsBesideFixes;
}

Blocks FurtherReasons(const std::string& title, std::span<const Reason> reasons) {
  if (reasons.empty()) return {};
  return {Only(kScreen, Folded{title, AllOfReasons(reasons)}),
          Only(kPaper, Note{LinkTo("#reasons", title)})};
}

/// Each remedy stands beside the problems that it mends: its own, and those before it with none.
Blocks ReasonsBesideRemedies(const std::vector<Reason>& reasons) {
  Blocks blocks;
  List why;
  const std::span<const Reason> shown = First(kReasonsOnFirstScreen, reasons);
  for (const Reason& reason : shown) {
    why.items.push_back({Message(reason.problem)});
    if (!reason.remedy.empty() || !reason.campaign_lines.empty() || &reason == &shown.back()) {
      blocks.push_back(WhyBesideNext(std::exchange(why, {}), RemedyOf(reason)));
    }
  }
  const std::span<const Reason> further = After(kReasonsOnFirstScreen, reasons);
  return {blocks, FurtherReasons(CountOf(std::ssize(further), "more reason"), further)};
}

Blocks ReasonsBesideFixes(const LoggedRun& run, const std::vector<Reason>& reasons) {
  const bool has_room = reasons.size() <= kReasonsBesideFixes;
  List why;
  for (const Reason& reason : First(kReasonsBesideFixes, reasons))
    why.items.push_back(has_room ? ReasonItem(reason) : ListItem{Message(reason.problem)});
  const std::string title =
      fmt::format("All {} reasons, and what to do about them", FormatCount(std::ssize(reasons)));
  const Blocks further = has_room ? Blocks() : FurtherReasons(title, reasons);
  return {SideBySide{{Element{"div", {}, {Heading{"What to fix"}, FirstFixes(run)}},
                      Element{"div", {}, {Heading{"Why"}, why, further}}}}};
}

std::vector<std::string> ConfidenceBounds(const PartRecord& record) {
  if (record.statistics.random_counts[kNominal].Samples() == 0)
    return {"No random samples were drawn, so there is no confidence bound."};
  return {fmt::format(
      "With 95% confidence, {} is a miss with probability at most {}.",
      record.chain ? DrawnConfiguration(record.chain.get()) : "a uniformly drawn configuration",
      MissBounds(record))};
}

Block Acceptance(const LoggedRun& run) {
  std::int64_t passed = 0;
  for (const PartRecord* part : run.Parts())
    passed += std::ranges::count(part->assessment.criteria, Result::kPassed, &Criterion::result);
  std::vector<std::string> why = SaidOfParts(run, ConfidenceBounds);
  why.insert(why.begin(), fmt::format("No criterion failed, and {} passed{}.", passed,
                                      run.IsOfSeveralParts() ? " over all the parts" : ""));
  const Text read =
      "Read " + LinkTo("#scope", "what this run does not prove") + ", and check the allowed pairs.";
  const Text sign =
      LinkTo("#sign-off", "Sign") + " the report, and keep the log as the baseline for later runs.";
  return WhyBesideNext(ListOf(why), List{{{read}, {sign}}});
}

Blocks WhyAndWhatNext(const LoggedRun& run, const std::vector<Reason>& reasons) {
  const SideBySide headings{{Heading{"Why"}, Heading{"What to do next"}}};
  if (VerdictOf(run.whole) == Verdict::kAccepted) return {headings, Acceptance(run)};
  if (run.fixes.empty()) return {headings, ReasonsBesideRemedies(reasons)};
  return ReasonsBesideFixes(run, reasons);
}

/// Those of the parts, and what a reader of "accepted" could take for granted.
std::vector<std::string> OpeningCaveats(const LoggedRun& run) {
  std::vector<std::string> caveats = SaidOfParts(run, Caveats);
  if (VerdictOf(run.whole) == Verdict::kRejected) return caveats;
  std::ranges::move(SaidOfParts(run, OwnShapesCaveat), std::back_inserter(caveats));
  std::ranges::move(SaidOfParts(run, NeverNearCaveat), std::back_inserter(caveats));
  const std::vector<TracedRequirement> requirements = TraceRequirements(run.whole);
  const auto open =
      std::ranges::count(requirements, Compliance::kNotShown, &TracedRequirement::status);
  if (open > 0) {
    caveats.push_back(fmt::format("Of the campaign's {}, {} not shown to be met.",
                                  CountOf(std::ssize(requirements), "requirement"),
                                  CountOf(open, "is", "are")));
  }
  return caveats;
}

Line FirstLine(const LoggedRun& run) {
  const std::int64_t more = std::ssize(run.whole.parts) - 1;
  return {VerdictLine(VerdictOf(run.whole), run.record.subject) +
          (more > 0
               ? fmt::format(" ({}), and {}", run.record.PartName(), CountOf(more, "more part"))
               : "")};
}

Blocks TerminalOpening(const LoggedRun& run) {
  const PartRecord& record = run.record;
  Blocks blocks = {FirstLine(run)};
  if (!record.worst_case_assessed) blocks.emplace_back(Caveat{NoWorstCase(record)});
  if (record.time_limited) blocks.emplace_back(Caveat{TimeLimitCaveat(record.statistics)});
  if (VerdictOf(run.whole) == Verdict::kRejected) return blocks;
  for (const std::string& caveat : OwnShapesCaveat(record)) blocks.emplace_back(Caveat{caveat});
  return blocks;
}

/// What the PDF's cover has below the verdict.
Blocks CoverFacts(const LoggedRun& run) {
  const Facts evidence{{{"Log", Literal(run.log_path)},
                        {"Its digest", DigestText(run.whole.digest)},
                        {"Seed", std::to_string(run.record.provenance.seed)},
                        {"Program", "nearmiss " + run.record.provenance.version}}};
  const Blocks beside = run.IsOfSeveralParts() ? Blocks{Heading{"Parts"}, PartMatrix(run, false)}
                                               : Blocks{Heading{"The cell at the zero pose"},
                                                        CellPicture(run.record.cell, {})};
  return {SideBySide{
      {Element{"div", {}, beside}, Element{"div", {}, {Heading{"Evidence"}, evidence}}}}};
}

}  // namespace

Text VerdictBadge(Verdict verdict) { return Badge(ToneOf(verdict), NameOf(verdict)); }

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
  if (!record.worst_case_assessed) caveats.emplace_back(NoWorstCase(record));
  if (const auto waived = std::ranges::count(record.findings, true, &Finding::waived); waived > 0) {
    caveats.push_back(
        fmt::format("The verdict leaves out the misses of {}.", CountOf(waived, "waived finding")));
  }
  return caveats;
}

Block WhyBesideNext(const List& why, const Block& next) {
  return Element{"div", Fill(R"(class="reasons")"), {SideBySide{{why, next}}}};
}

Banner VerdictBanner(const LoggedRun& run) {
  const std::string& started = run.record.provenance.started;
  const Verdict verdict = VerdictOf(run.whole);
  const std::string parts = CountOf(std::ssize(run.whole.parts), "part");
  std::vector<std::string> subjects;
  for (const PartRecord* part : run.Parts()) {
    if (std::ranges::count(subjects, part->subject) == 0) subjects.push_back(part->subject);
  }
  return {ToneOf(verdict),
          fmt::format("{} · {}{}", run.record.name, started.substr(0, started.find('T')),
                      run.whole.parts.size() > 1 ? " · the verdict on all " + parts : ""),
          NameOf(verdict), fmt::format("Under test: {}", fmt::join(subjects, "; "))};
}

Blocks VerdictOpening(const LoggedRun& run) {
  const PartRecord& record = run.record;
  const Caveat one_part{Strong("This page is not the whole report.") +
                        fmt::format(" It has the figures of {}, which by itself is {}. ",
                                    record.PartName(), NameOf(record.assessment.verdict)) +
                        LinkTo(kReportPage, kReportPage) + " has every part."};
  Blocks caveats;
  Text together;
  for (const std::string& caveat : OpeningCaveats(run)) {
    together = together + (caveats.empty() ? Text() : Break()) + caveat;
    caveats.emplace_back(Caveat{caveat});
  }
  const Imprint imprint = ImprintOf(run.whole);
  const Line reference{imprint.title + (imprint.reference.empty() ? "" : ", " + imprint.reference)};
  return {Only(kHtml, When(run.IsPartPage(), one_part), When(!caveats.empty(), Caveat{together}),
               MainFigures(run), WhyAndWhatNext(run, ReasonsOf(run.whole))),
          Only(kPaper, CoverFacts(run)),
          Only(kMarkdown, Heading{Text(record.name) + ": " + NameOf(VerdictOf(run.whole)), 2},
               When(record.document != nullptr, reference), FirstLine(run), caveats),
          Only(kTerminal, TerminalOpening(run))};
}

Blocks ReasonsChapter(const LoggedRun& run) {
  const std::vector<Reason> reasons = ReasonsOf(run.whole);
  List all;
  for (const Reason& reason : reasons) all.items.push_back(ReasonItem(reason));
  List with_waivers = Shortened(all, "the report");
  const auto waivers = [](const PartRecord& part) {
    return Transformed(part.assessment.waivers, WaiverSentence);
  };
  for (const std::string& waiver : SaidOfParts(run, waivers))
    with_waivers.items.push_back({waiver});
  return {
      Only(reasons.size() > RoomForReasons(run) ? kPaper : 0, AllOfReasons(reasons)),
      Only(reasons.empty() ? 0 : kMarkdown, When(!run.fixes.empty(), Heading{"Why"}),
           Shortened(all, "report.html")),
      Only(kTerminal, When(!run.fixes.empty() && !reasons.empty(), Line{"Why:"}), with_waivers)};
}

}  // namespace nearmiss::reports

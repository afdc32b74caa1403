#include <fmt/format.h>

#include <map>

#include "base/stable_sort.h"
#include "reports/chapters/chapters.h"
#include "reports/record/run_record.h"
#include "reports/render/assets.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kFindingsInMarkdown = 10;
constexpr std::size_t kFindingsOnPaper = 30;
// With more than this, the terminal leaves it to the fixes, and shows one finding of each cause.
constexpr std::size_t kFindingsInTerminal = 5;

// viewer.js shows and fills this once it has drawn something.
constexpr const char* kViewer = R"(<div id="viewer">
<p class="empty" id="no-view">The 3D view needs JavaScript and WebGL, and one of them is not
available here. The rest of the report needs neither.</p>
<div id="view" hidden><div class="tools"><b id="view-title"></b>
<label><input type="checkbox" id="show-model" checked> Model</label>
<button id="frame-contact">Contact</button><button id="frame-cell">Whole cell</button></div>
<canvas role="img" aria-labelledby="view-title"></canvas><ul class="legend"></ul>
<p class="note">The checker sees only the translucent model, so it is blind to whatever sticks out.
Meshes are simplified for display.
<span class="on-screen">Drag to orbit, right-drag to pan, scroll to zoom.</span>
<b id="view-omissions"></b></p></div></div>)";

Text WaivedBadge(const Finding& finding) {
  return finding.waived ? " " + Badge(Tone::kDoubt, "waived") : Text();
}

/// Those of all the parts: first each part's gravest, then each part's next, and so on.
std::vector<PartFinding> GravestFirst(const LoggedRun& run) {
  std::vector<PartFinding> all;
  for (const PartRecord* part : run.Parts()) {
    for (const Finding& finding : part->findings) all.push_back({part, &finding});
  }
  StableSort(all, {},
             [](const PartFinding& one) { return one.finding - one.part->findings.data(); });
  return all;
}

/// The numbers of the fixes that each finding belongs to.
using FixNumbers = std::map<const Finding*, std::vector<std::size_t>>;

FixNumbers FixNumbersOf(const LoggedRun& run, const std::vector<PartFinding>& all) {
  FixNumbers numbers;
  for (const PartFinding& one : all) numbers[one.finding];
  for (std::size_t i = 0; i < run.fixes.size(); ++i) {
    for (const PartFinding& one : run.fixes[i].findings) numbers[one.finding].push_back(i + 1);
  }
  return numbers;
}

Markup FindingSummary(const LoggedRun& run, const PartRecord& part, const Finding& finding) {
  const auto [a, b] = part.cell.BodyNames(finding.pair);
  const std::string kind = fmt::format("{} · {}{}", Label(finding.envelope), NameOf(finding.cause),
                                       run.IsOfSeveralParts() ? " · " + part.ShortName() : "");
  return Fill(
      R"(<summary><span>{}</span><b>{}</b>)"
      R"(<span><bdi>{}</bdi> and <bdi>{}</bdi></span><span class="note">{}</span></summary>)",
      HtmlOf(Literal(finding.id) + " " + Badge(Tone::kPlain, kind) + WaivedBadge(finding)),
      ShortfallLabel(finding), a, b, CountOf(finding.count, "sample"));
}

std::string FoundBy(const Statistics& statistics, const Finding& finding) {
  std::string samplers;
  for (std::size_t i = 0; i < finding.count_by_sampler.size(); ++i) {
    if (finding.count_by_sampler[i] == 0) continue;
    samplers += fmt::format("{}{} {}", samplers.empty() ? "" : ", ", statistics.samplers[i].kind,
                            FormatCount(finding.count_by_sampler[i]));
  }
  return samplers;
}

std::string DepthLabel(const Finding& finding) {
  return finding.depth.value_or(0) > 0 ? "≥ " + FormatLength(*finding.depth) : "-";
}

std::string Distances(const CellRecord& cell, const Finding& finding) {
  std::string text = finding.true_distance > 0 ? "true " + FormatLength(finding.true_distance)
                                               : "truly in contact";
  if (finding.depth.value_or(0) > 0) text += ", at least " + FormatLength(*finding.depth) + " deep";
  if (finding.envelope == kWorstCase) text += ", δ " + FormatLength(finding.deflection);
  if (!finding.checker_distance)
    return text + (finding.distance_unknown ? "; the checker gives none" : "; no model");
  return fmt::format(
      "{}; {} {}, margin {}", text, finding.cause == Cause::kExclusion ? "model" : "checker",
      FormatLength(*finding.checker_distance), FormatLength(cell.pairs[finding.pair].margin));
}

Blocks FindingInFull(const LoggedRun& run, const PartFinding& one,
                     const std::vector<std::size_t>& fixes, bool is_open) {
  const Finding& finding = *one.finding;
  const CellRecord& cell = one.part->cell;
  const auto [a, b] = cell.pairs[finding.pair].bodies;
  Facts facts{
      {{"Cause", Explain(finding.cause)},
       {"Misses",
        fmt::format("{} with no alarm, {} masked ({})", FormatCount(finding.count - finding.masked),
                    FormatCount(finding.masked), FoundBy(one.part->statistics, finding))},
       {"Witness", fmt::format("sample {}{}", finding.sample,
                               finding.witness_masked ? ", masked by another pair's alarm" : "")},
       {"Distance", Distances(cell, finding)}}};
  for (const Assumption* quirk : QuirksOf(one.part->assumptions, cell, finding.pair))
    facts.entries.emplace_back("Quirk", Message(quirk->text));
  for (const std::size_t fix : fixes) {
    facts.entries.emplace_back(fmt::format("Fix {}", fix),
                               LinkTo(fmt::format("#fix-{}", fix), run.fixes[fix - 1].title));
  }
  return {Element{"details",
                  Fill(R"(class="finding" id="{}" data-scene="{}" data-fixes="{}" )"
                       R"(data-bodies="{} {}" data-witness="{}"{})",
                       FindingAnchor(run, one), run.covers_all ? IndexOf(run.whole, *one.part) : 0,
                       fmt::to_string(fmt::join(fixes, " ")), a, b, EncodeWitness(finding),
                       is_open ? " open" : ""),
                  {FindingSummary(run, *one.part, finding), facts,
                   Code{ReplayCommand(run.log_path, finding.id)}, JointValues(cell, finding.q),
                   WitnessStudyInFull(cell, finding)}},
          Fill("\n")};
}

Element FailureInFull(const LoggedRun& run, const PartFinding& one) {
  const Finding& finding = *one.finding;
  return {
      "div",
      Fill(R"(id="{}")", FindingAnchor(run, one)),
      {Heading{fmt::format("No usable answer ({}){}", finding.id,
                           run.IsOfSeveralParts() ? ", for " + one.part->PartName() : "")},
       Paragraph{fmt::format("The checker failed {}. The log marks such samples CHECKER_FAILED.",
                             WhereItFailed(finding))},
       Code{"It " + finding.failure}, JointValues(one.part->cell, finding.q),
       Code{ReplayCommand(run.log_path, finding.id)}}};
}

Table FindingsTable(const LoggedRun& run) {
  Table table("other-findings", "llllrrrrl",
              {"Finding", "Envelope", "Cause", "Pair", "Missed", "Masked", "Shortfall", "Fix"});
  if (run.IsOfSeveralParts()) table.headings.emplace_back("Part");
  table.alignment.resize(table.headings.size());
  return table;
}

Row FindingRow(const LoggedRun& run, const PartFinding& one, const FixNumbers& fixes) {
  const Finding& finding = *one.finding;
  Row row = {Literal(finding.id) + (finding.waived ? " (waived)" : ""),
             Label(finding.envelope),
             NameOf(finding.cause),
             PairLabel(one.part->cell, finding.pair),
             FormatCount(finding.count - finding.masked),
             MaskedLabel(one.part->counts_masked, finding.masked),
             ShortfallLabel(finding),
             fmt::to_string(fmt::join(fixes.at(&finding), ", "))};
  if (run.IsOfSeveralParts()) row.emplace_back(one.part->ShortName());
  return row;
}

/// Each quirk of the findings in a table, once, after the identifiers of those that it bears on.
Blocks QuirksBeside(std::span<const PartFinding> shown) {
  // With the part first, the addresses sort as the log does.
  std::map<std::pair<const PartRecord*, const Assumption*>, std::string> ids;
  for (const auto& [part, finding] : shown) {
    for (const Assumption* quirk : QuirksOf(part->assumptions, part->cell, finding->pair)) {
      std::string& list = ids[{part, quirk}];
      list += (list.empty() ? "" : ", ") + finding->id;
    }
  }
  List quirks;
  for (const auto& [key, list] : ids)
    quirks.items.push_back({Message(fmt::format("Quirk in {}: {}", list, key.second->text))});
  return ids.empty() ? Blocks() : Blocks{quirks};
}

Blocks FirstFindings(const LoggedRun& run, std::span<const PartFinding> shown,
                     const FixNumbers& fixes) {
  Table table = FindingsTable(run);
  for (const PartFinding& one : shown) table.Add(FindingRow(run, one, fixes));
  return {table, QuirksBeside(shown)};
}

/// Those for which the page has only a row each.
Blocks OtherFindings(const LoggedRun& run, const std::vector<PartFinding>& others,
                     const FixNumbers& fixes) {
  if (others.empty()) return {};
  Table table = FindingsTable(run);
  const std::int64_t left =
      AddWithin(budget::kFindingRows, table, others,
                [&](const PartFinding& one) { return FindingRow(run, one, fixes); });
  return {
      Note{fmt::format(
          "For size, this page shows only the gravest {} in full{}. All are in summary.json and "
          "the log's /findings, and nearmiss replay takes any.",
          FormatCount(std::ssize(fixes) - std::ssize(others)),
          left > 0 ? ", and leaves out " + FormatCount(left) : "")},
      Folded{CountOf(std::ssize(table.rows), "more finding"),
             {table, QuirksBeside(First(table.rows.size(), others))}}};
}

Blocks FindingsExplorer(const LoggedRun& run, const std::vector<PartFinding>& misses,
                        const FixNumbers& fixes) {
  Element list{"div", Fill(R"(id="finding-list")"), {}};
  const auto in_full = [&](const PartFinding& one) {
    return FindingInFull(run, one, fixes.at(one.finding), list.blocks.empty());
  };
  const std::int64_t left = AddWithin(budget::kFindingsInFull, list.blocks, misses, in_full);
  // A fix leads to its witness, however far down that stands.
  std::vector<PartFinding> others;
  std::size_t bytes = 0;
  for (const PartFinding& one : std::span(misses).last(left)) {
    const bool is_witness = std::ranges::any_of(fixes.at(one.finding), [&](std::size_t fix) {
      return run.fixes[fix - 1].findings.front().finding == one.finding;
    });
    if (is_witness && bytes < budget::kFixes) {
      bytes += AddMeasured(list.blocks, in_full(one));
    } else {
      others.push_back(one);
    }
  }
  const Markup filter =
      Fill(R"(<div class="tools"><input id="filter" type="search" hidden )"
           R"(placeholder="Filter by body, cause, envelope or identifier" )"
           R"(aria-label="Filter the findings">)"
           R"(<button id="fix-filter" title="Show all findings" hidden></button></div>)");
  return {Element{"div",
                  Fill(R"(class="explorer" id="explorer")"),
                  {Markup::Trusted(kViewer), Element{"div", {}, {filter, list}}}},
          OtherFindings(run, others, fixes)};
}

/// Findings come from samples alone, so their absence must not read as that of any fault.
bool IsRejectedOtherwise(const LoggedRun& run) {
  return VerdictOf(run.whole) == Verdict::kRejected;
}

Line NoFindings(const LoggedRun& run) {
  return {IsRejectedOtherwise(run)
              ? "The samples show no miss; the run is rejected for the reasons at the top."
              : "No findings."};
}

Blocks FindingsOnPage(const LoggedRun& run, const std::vector<PartFinding>& all,
                      const FixNumbers& fixes) {
  const Element zero_pose{"div", Fill(R"(class="explorer")"), {Markup::Trusted(kViewer)}};
  if (all.empty()) {
    const bool counts_masked = std::ranges::all_of(run.Parts(), &PartRecord::counts_masked);
    const Line none{counts_masked ? "There are none: no sample had a miss, masked or not."
                                  : "There are none: every hazard raised an alarm."};
    return {IsRejectedOtherwise(run) ? NoFindings(run) : none, zero_pose};
  }
  // A failure has no pair to show.
  Blocks failures;
  std::vector<PartFinding> misses;
  for (const PartFinding& one : all) {
    if (one.finding->cause == Cause::kFailure) {
      failures.emplace_back(FailureInFull(run, one));
    } else {
      misses.push_back(one);
    }
  }
  if (misses.empty()) return {failures, Only(run.IsOfSeveralParts() ? 0 : kScreen, zero_pose)};

  const Note terms{
      CountOf(std::ssize(all), "finding") +
      ", the gravest first. Each holds the misses of one envelope, pair and cause. Its " +
      Strong("shortfall") + " is the extra margin that its worst configuration, the " +
      Strong("witness") + ", would have needed."};
  const std::span<const PartFinding> printed = First(kFindingsOnPaper, misses);
  const std::int64_t left = std::ssize(misses) - std::ssize(printed);
  const Note rest{
      fmt::format("The other {} are in report.html and summary.json.", FormatCount(left))};
  return {failures, terms, Only(kScreen, FindingsExplorer(run, misses, fixes)),
          Only(kPaper, FirstFindings(run, printed, fixes), When(left > 0, rest))};
}

Blocks FindingsInMarkdown(const LoggedRun& run, const std::vector<PartFinding>& all,
                          const FixNumbers& fixes) {
  if (all.empty()) return {NoFindings(run)};
  const std::span<const PartFinding> shown = First(kFindingsInMarkdown, all);
  std::string title = CountOf(std::ssize(all), "finding");
  if (shown.size() < all.size()) title = fmt::format("The gravest {} of {}", shown.size(), title);
  return {Heading{title}, FirstFindings(run, shown, fixes),
          Code{ReplayCommand(run.log_path, all.front().finding->id), "sh"}};
}

Blocks FindingsInTerminal(const LoggedRun& run, const std::vector<PartFinding>& all) {
  if (all.empty()) return {NoFindings(run)};
  Table table("", "lllrrrrl",
              {"finding", "envelope", "cause", "misses", "masked", "shortfall", "depth", "pair"});
  std::set<Cause> seen;
  std::vector<PartFinding> shown;
  for (const PartFinding& one : all) {
    const Finding& finding = *one.finding;
    if (!seen.insert(finding.cause).second && all.size() > kFindingsInTerminal) continue;
    shown.push_back(one);
    table.Add({finding.id, Label(finding.envelope), NameOf(finding.cause),
               FormatCount(finding.count - finding.masked),
               one.part->counts_masked ? FormatCount(finding.masked) : "-",
               finding.shortfall ? FormatLength(*finding.shortfall) : "-", DepthLabel(finding),
               PairLabel(one.part->cell, finding.pair) + (finding.waived ? " (waived)" : "") +
                   (run.IsOfSeveralParts() ? " (" + one.part->ShortName() + ")" : "")});
  }
  return {Line{CountOf(std::ssize(all), "finding") +
               (shown.size() == all.size() ? ":" : ", of which the gravest of each cause are:")},
          table, QuirksBeside(shown)};
}

}  // namespace

Blocks FindingsChapter(const LoggedRun& run) {
  // The other 3D views need the script too.
  const Script viewer{ViewerScript()};
  const std::vector<PartFinding> all = GravestFirst(run);
  if (all.empty() && std::ranges::all_of(run.Parts(), &PartRecord::HasOnlyScenarios))
    return {viewer};
  const FixNumbers fixes = FixNumbersOf(run, all);
  return {viewer, Only(kHtml, FindingsOnPage(run, all, fixes)),
          Only(kMarkdown, FindingsInMarkdown(run, all, fixes)),
          Only(kTerminal, FindingsInTerminal(run, all))};
}

}  // namespace nearmiss::reports

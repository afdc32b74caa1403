#include <map>

#include "reports/chapters/chapters.h"
#include "reports/record/quirks.h"
#include "reports/render/assets.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kFindingsInMarkdown = 10;
constexpr int kFindingsOfEachCause = 5;  // In the terminal.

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

Markup FindingSummary(const CellRecord& cell, const Finding& finding) {
  const auto [a, b] = cell.BodyNames(finding.pair);
  const std::string kind = fmt::format("{} · {}", Label(finding.envelope), NameOf(finding.cause));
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

Blocks FindingInFull(const LoggedRun& run, const Finding& finding, bool is_open) {
  const CellRecord& cell = run.record.cell;
  const auto [a, b] = cell.pairs[finding.pair].bodies;
  Facts facts{
      {{"Cause", Explain(finding.cause)},
       {"Misses",
        fmt::format("{} with no alarm, {} masked ({})", FormatCount(finding.count - finding.masked),
                    FormatCount(finding.masked), FoundBy(run.record.statistics, finding))},
       {"Witness", fmt::format("sample {}{}", finding.sample,
                               finding.witness_masked ? ", masked by another pair's alarm" : "")},
       {"Distance", Distances(cell, finding)}}};
  for (const Assumption* quirk : QuirksOf(run.record, finding))
    facts.entries.emplace_back("Quirk", quirk->text);
  return {
      Element{"details",
              Fill(R"(class="finding" id="{}" data-bodies="{} {}" data-witness="{}"{})", finding.id,
                   a, b, EncodeWitness(finding), is_open ? " open" : ""),
              {FindingSummary(cell, finding), facts, JointValues(cell, finding.q),
               WitnessStudyInFull(cell, finding), Code{ReplayCommand(run.log_path, finding.id)}}},
      Fill("\n")};
}

Element FailureInFull(const LoggedRun& run, const Finding& finding) {
  return {
      "div",
      Fill(R"(id="{}")", finding.id),
      {Heading{fmt::format("No usable answer ({})", finding.id)},
       Paragraph{fmt::format("The checker failed {}. The log marks such samples CHECKER_FAILED.",
                             WhereItFailed(finding))},
       Code{"It " + finding.failure}, JointValues(run.record.cell, finding.q),
       Code{ReplayCommand(run.log_path, finding.id)}}};
}

Table FindingsTable() {
  return Table("other-findings", "llllrrr",
               {"Finding", "Envelope", "Cause", "Pair", "Missed", "Masked", "Shortfall"});
}

Row FindingRow(const CellRecord& cell, const Finding& finding, const Text& name,
               const std::string& masked) {
  return {name,
          Label(finding.envelope),
          NameOf(finding.cause),
          PairLabel(cell, finding.pair),
          FormatCount(finding.count - finding.masked),
          masked,
          ShortfallLabel(finding)};
}

/// Each quirk of the findings in a table, once, after the identifiers of those that it bears on.
Blocks QuirksBeside(const PartRecord& record, const std::vector<const Finding*>& shown) {
  std::map<const Assumption*, std::string> ids;
  for (const Finding* finding : shown) {
    for (const Assumption* quirk : QuirksOf(record, *finding)) {
      std::string& list = ids[quirk];
      list += (list.empty() ? "" : ", ") + finding->id;
    }
  }
  List quirks;
  for (const auto& [quirk, list] : ids)
    quirks.items.push_back({fmt::format("Quirk in {}: {}", list, quirk->text)});
  return ids.empty() ? Blocks() : Blocks{quirks};
}

std::vector<const Finding*> AddressesOf(std::span<const Finding> findings) {
  std::vector<const Finding*> addresses;
  for (const Finding& finding : findings) addresses.push_back(&finding);
  return addresses;
}

/// The findings after the first `in_full`, for which the page has only a row each.
Blocks OtherFindings(const PartRecord& record, std::int64_t in_full) {
  Table table = FindingsTable();
  const std::int64_t left = AddWithin(
      budget::kFindingRows, table, After(in_full, record.findings), [&](const Finding& f) {
        return FindingRow(record.cell, f, Literal(f.id) + WaivedBadge(f), FormatCount(f.masked));
      });
  if (table.rows.empty()) return {};
  return {
      Note{fmt::format(
          "For size, this page shows only the gravest {} in full{}. All are in summary.json and "
          "the log's /findings, and nearmiss replay takes any.",
          FormatCount(in_full), left > 0 ? ", and leaves out " + FormatCount(left) : "")},
      Folded{CountOf(std::ssize(table.rows), "more finding"),
             {table,
              QuirksBeside(
                  record, AddressesOf(After(in_full, record.findings).first(table.rows.size())))}}};
}

Blocks FindingsOnPage(const LoggedRun& run) {
  const std::vector<Finding>& findings = run.record.findings;
  Element explorer{"div", Fill(R"(class="explorer")"), {Markup::Trusted(kViewer)}};
  if (findings.empty()) {
    return {
        Paragraph{run.record.counts_masked ? "There are none: no sample had a miss, masked or not."
                                           : "There are none: every hazard raised an alarm."},
        explorer};
  }
  // A failure comes first, and has no pair to show.
  Blocks failure;
  if (findings[0].cause == Cause::kFailure) failure = {FailureInFull(run, findings[0])};
  const std::span<const Finding> misses = After(failure.size(), findings);
  if (misses.empty()) return {failure, explorer};

  Element list{"div", Fill(R"(id="finding-list")"), {}};
  const std::int64_t left =
      AddWithin(budget::kFindingsInFull, list.blocks, misses, [&](const Finding& finding) {
        return FindingInFull(run, finding, &finding == &misses.front());
      });
  const Markup filter = Fill(R"(<input id="filter" type="search" hidden )"
                             R"(placeholder="Filter by body, cause, envelope or identifier" )"
                             R"(aria-label="Filter the findings">)");
  explorer.blocks.emplace_back(Element{"div", {}, {filter, list}});
  const Note terms{CountOf(std::ssize(findings), "finding") +
                   ", the gravest first. Each holds the misses of one envelope, pair and cause. "
                   "The figure in bold is its " +
                   Strong("shortfall") + ": the extra margin that its worst configuration, the " +
                   Strong("witness") + ", would have needed. " +
                   Inline(Fill(R"(<span class="on-screen">Choose one to see it.</span>)"))};
  return {failure, terms, explorer, OtherFindings(run.record, std::ssize(findings) - left)};
}

Blocks FindingsInMarkdown(const LoggedRun& run) {
  const std::vector<Finding>& findings = run.record.findings;
  if (findings.empty()) return {Line{"No findings."}};
  Table table = FindingsTable();
  for (const Finding& f : First(kFindingsInMarkdown, findings)) {
    table.Add(FindingRow(run.record.cell, f, f.id + (f.waived ? " (waived)" : ""),
                         MaskedLabel(run.record, f.masked)));
  }
  std::string title = CountOf(std::ssize(findings), "finding");
  if (table.rows.size() < findings.size())
    title = fmt::format("The gravest {} of {}", table.rows.size(), title);
  return {Heading{title}, table,
          QuirksBeside(run.record, AddressesOf(First(kFindingsInMarkdown, findings))),
          Code{ReplayCommand(run.log_path, findings.front().id), "sh"}};
}

Blocks FindingsInTerminal(const PartRecord& record) {
  if (record.statistics.samplers.empty()) return {};
  if (record.findings.empty()) return {Line{"No findings."}};
  Table table("", "lllrrrrl",
              {"finding", "envelope", "cause", "misses", "masked", "shortfall", "depth", "pair"});
  std::map<std::pair<Envelope, Cause>, int> seen;
  std::vector<const Finding*> shown;
  for (const Finding& finding : record.findings) {
    // A cause's first envelope says the most; the worst case mostly repeats it.
    const bool repeats = finding.envelope == kWorstCase && seen.contains({kNominal, finding.cause});
    if (repeats || ++seen[{finding.envelope, finding.cause}] > kFindingsOfEachCause) continue;
    shown.push_back(&finding);
    table.Add({finding.id, Label(finding.envelope), NameOf(finding.cause),
               FormatCount(finding.count - finding.masked),
               record.counts_masked ? FormatCount(finding.masked) : "-",
               finding.shortfall ? FormatLength(*finding.shortfall) : "-", DepthLabel(finding),
               PairLabel(record.cell, finding.pair) + (finding.waived ? " (waived)" : "")});
  }
  const bool shows_all = table.rows.size() == record.findings.size();
  return {Line{CountOf(std::ssize(record.findings), "finding") +
               (shows_all ? ":" : ", of which the gravest of each cause are:")},
          table, QuirksBeside(record, shown)};
}

}  // namespace

Blocks FindingsChapter(const LoggedRun& run) {
  return {Script{ViewerScript()}, Only(kHtml, FindingsOnPage(run)),
          Only(kMarkdown, FindingsInMarkdown(run)),
          Only(kTerminal, FindingsInTerminal(run.record))};
}

}  // namespace nearmiss::reports

#include "base/figures.h"
#include "reports/chapters/budget.h"
#include "reports/chapters/phrases.h"
#include "reports/chapters/scene.h"
#include "reports/chapters/search_render.h"
#include "reports/chapters/sections.h"
#include "reports/render/html.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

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

Markup FindingStatus(const Finding& finding) {
  return finding.waived ? " " + Badge(Tone::kDoubt, "waived") : Markup();
}

Markup Summary(const RunRecord& record, const Finding& finding) {
  const auto [a, b] = record.cell.BodyNames(finding.pair);
  return Fill(
      R"(<summary><span><code>{}</code> {}{}</span><b>{}</b>)"
      R"(<span><bdi>{}</bdi> and <bdi>{}</bdi></span><span class="note">{}</span></summary>)",
      finding.id,
      Badge(Tone::kPlain, fmt::format("{} · {}", Label(finding.envelope), NameOf(finding.cause))),
      FindingStatus(finding), ShortfallLabel(finding), a, b, CountOf(finding.count, "sample"));
}

std::string FoundBy(const RunRecord& record, const Finding& finding) {
  std::string samplers;
  for (std::size_t i = 0; i < finding.count_by_sampler.size(); ++i) {
    if (finding.count_by_sampler[i] == 0) continue;
    samplers +=
        fmt::format("{}{} {}", samplers.empty() ? "" : ", ", record.statistics.samplers[i].kind,
                    FormatCount(finding.count_by_sampler[i]));
  }
  return samplers;
}

std::string Distances(const RunRecord& record, const Finding& finding) {
  std::string text = finding.true_distance > 0 ? "true " + FormatLength(finding.true_distance)
                                               : "truly in contact";
  if (finding.envelope == kWorstCase) text += ", δ " + FormatLength(finding.deflection);
  if (!finding.checker_distance)
    return text + (finding.distance_unknown ? "; the checker gives none" : "; no model");
  return fmt::format("{}; {} {}, margin {}", text,
                     finding.cause == Cause::kExclusion ? "model" : "checker",
                     FormatLength(*finding.checker_distance),
                     FormatLength(record.cell.pairs[finding.pair].margin));
}

Markup JointValues(const RunRecord& record, const Finding& finding) {
  Markup items;
  for (std::size_t i = 0; i < finding.q.size(); ++i) {
    const JointRecord& joint = record.cell.joints[i];
    items += Fill("<li>{} <b>{}</b></li>", joint.name, FormatJointValue(joint, finding.q[i]));
  }
  return Fill(R"(<ul class="joints">{}</ul>)", items);
}

Markup InFull(const RunRecord& record, const Finding& finding, bool is_open,
              const std::string& log_path) {
  const auto [a, b] = record.cell.pairs[finding.pair].bodies;
  const Markup facts = Facts(
      {{"Cause", Explain(finding.cause)},
       {"Misses",
        fmt::format("{} with no alarm, {} masked ({})", FormatCount(finding.count - finding.masked),
                    FormatCount(finding.masked), FoundBy(record, finding))},
       {"Witness", fmt::format("sample {}{}", finding.sample,
                               finding.witness_masked ? ", masked by another pair's alarm" : "")},
       {"Distance", Distances(record, finding)}});
  return Fill(R"(<details class="finding" id="{}" data-bodies="{} {}" data-witness="{}"{}>)"
              "{}{}{}{}</details>\n",
              finding.id, a, b, EncodeWitness(finding), is_open ? " open" : "",
              Summary(record, finding), facts,
              JointValues(record, finding) + WitnessStudyHtml(record, finding),
              CodeBlock(ReplayCommand(log_path, finding)));
}

Markup Failure(const RunRecord& record, const Finding& finding, const std::string& log_path) {
  return Fill(
      R"(<div id="{}">{}{}{}{}{}</div>)", finding.id,
      Heading(fmt::format("No usable answer ({})", finding.id)),
      Paragraph(fmt::format("The checker failed {}. The log marks such samples CHECKER_FAILED.",
                            WhereItFailed(finding))),
      CodeBlock("It " + finding.failure), JointValues(record, finding),
      CodeBlock(ReplayCommand(log_path, finding)));
}

/// The findings from `first` on, which there is no room to show in full.
Markup InBrief(const RunRecord& record, std::size_t first) {
  HtmlTable table("other-findings", "llllrrr",
                  {"Finding", "Envelope", "Cause", "Pair", "Missed", "Masked", "Shortfall"});
  for (std::size_t i = first; i < record.findings.size() && table.bytes() < budget::kFindingRows;
       ++i) {
    const Finding& finding = record.findings[i];
    table.Add({Code(finding.id) + FindingStatus(finding), Label(finding.envelope),
               NameOf(finding.cause), PairLabel(record.cell, finding.pair),
               FormatCount(finding.count - finding.masked), FormatCount(finding.masked),
               ShortfallLabel(finding)});
  }
  const auto in_full = static_cast<std::int64_t>(first);
  const std::int64_t left = std::ssize(record.findings) - in_full - table.rows();
  return Note(fmt::format(
             "For size, this page shows only the gravest {} in full{}. All are in summary.json and "
             "the log's /findings, and nearmiss replay takes any.",
             FormatCount(in_full), left > 0 ? ", and leaves out " + FormatCount(left) : "")) +
         Folded(CountOf(table.rows(), "more finding"), table.Render());
}

}  // namespace

Markup FindingsSection(const RunRecord& record, const std::string& log_path) {
  const std::vector<Finding>& findings = record.findings;
  // A failure comes first, and has no pair to show.
  const std::size_t first = !findings.empty() && findings.front().cause == Cause::kFailure ? 1 : 0;
  const Markup failure = first > 0 ? Failure(record, findings.front(), log_path) : Markup();
  if (findings.size() == first) {
    return (first > 0 ? failure
                      : Paragraph(record.counts_masked
                                      ? "There are none: no sample had a miss, masked or not."
                                      : "There are none: every hazard raised an alarm.")) +
           Fill(R"(<div class="explorer">{}</div>)", Markup::Trusted(kViewer));
  }
  Markup list;
  std::size_t shown = first;
  while (shown < findings.size() && list.size() < budget::kFindingsInFull) {
    list += InFull(record, findings[shown], shown == first, log_path);
    ++shown;
  }
  Markup section =
      failure +
      Note(Fill("{}, the gravest first. Each holds the misses of one envelope, pair and cause. The "
                "figure in "
                "bold is its <b>shortfall</b>: the extra margin that its worst configuration, the "
                "<b>witness</b>, would have needed. <span class=\"on-screen\">Choose one to see "
                "it.</span>",
                CountOf(std::ssize(findings), "finding")));
  section += Fill(R"(<div class="explorer">{}<div><input id="filter" type="search" hidden )"
                  R"(placeholder="Filter by body, cause, envelope or identifier" )"
                  R"(aria-label="Filter the findings"><div id="finding-list">{}</div></div></div>)",
                  Markup::Trusted(kViewer), list);
  return shown < findings.size() ? section + InBrief(record, shown) : section;
}

}  // namespace nearmiss

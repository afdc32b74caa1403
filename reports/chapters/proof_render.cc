#include "reports/chapters/proof_render.h"

#include <algorithm>
#include <numeric>

#include "base/figures.h"
#include "base/quoting.h"
#include "reports/chapters/budget.h"
#include "reports/chapters/phrases.h"
#include "reports/chapters/scene.h"
#include "reports/record/proof_record.h"
#include "reports/render/assets.h"
#include "reports/render/html.h"
#include "reports/render/markdown.h"
#include "reports/render/text_table.h"
#include "reports/verdict/proof_criterion.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t kRowsInText = 10;
constexpr std::size_t kProofTableBytes = 250'000;

constexpr const char* kProofScope =
    "The proof covers the model, the margins and the pair list, within the joints' limits and "
    "locks. That "
    "the checker's code implements them is what campaigns test. Allowed pairs are not covered.";

// protrusions.js shows and fills this once it has drawn something.
constexpr const char* kProtrusionViewer = R"(<div id="protrusions" hidden><div class="tools">
<b id="protrusion-title"></b><label><input type="checkbox" id="protrusion-model"> Model</label>
<button id="protrusion-cell">Whole cell</button></div>
<canvas role="img" aria-labelledby="protrusion-title" style="display:block;width:100%;cursor:grab;
border:1px solid var(--rule);border-radius:4px"></canvas><ul class="legend"></ul>
<p class="note">The truth, coloured by how far it lies outside its model. The colours are drawn on
simplified meshes; the table has the proven bounds.
<span class="on-screen">Choose a body in the table, drag to orbit, scroll to zoom.</span></p></div>)";

Tone ToneOf(ProofStatus status) {
  constexpr std::array kTones = {Tone::kGood, Tone::kDoubt, Tone::kBad};
  return kTones.at(static_cast<std::size_t>(status));
}

std::string ProofSentence(const RunRecord& record) {
  const ProofStatus status = StatusOf(*record.proof);
  const char* finding = status == ProofStatus::kProven    ? "No configuration is a miss"
                        : status == ProofStatus::kRefuted ? "Some configurations are missed"
                                                          : "No miss was found, but one may exist";
  if (!record.worst_case_assessed) {
    return fmt::format("{}. With no deflection given, the worst case was not assessed.", finding);
  }
  return finding + std::string(status == ProofStatus::kProven ? ", in either envelope." : ".");
}

Rows CountRows(const RunRecord& record) {
  Rows rows = {{"Pairs", "Proven", "Refuted", "Undecided", "Least proven margin"}};
  for (const Envelope envelope : AssessedEnvelopes(record)) {
    const auto count = [&](ProofStatus status) {
      return FormatCount(CountPairs(*record.proof, envelope, status));
    };
    const std::optional<double> margin = LeastMargin(record, envelope);
    rows.push_back({Label(envelope), count(ProofStatus::kProven), count(ProofStatus::kRefuted),
                    count(ProofStatus::kUndecided), margin ? FormatLength(*margin) : "none"});
  }
  return rows;
}

/// Those without a bound first, and then from the greatest down.
std::vector<int> BodiesByProtrusion(const ProofRecord& proof) {
  std::vector<int> bodies(proof.bodies.size());
  std::iota(bodies.begin(), bodies.end(), 0);
  std::ranges::stable_sort(bodies, std::greater(), [&](int body) {
    return proof.bodies[body].protrusion.value_or(kInfinity);
  });
  return bodies;
}

std::string ProtrusionLabel(const BodyProof& body) {
  return body.protrusion ? FormatLength(*body.protrusion) : "no bound";
}

/// The worst first; among equals, exclusions, and then those that need the most margin.
std::vector<int> PairsByGravity(const RunRecord& record) {
  std::vector<int> pairs(record.cell.pairs.size());
  std::iota(pairs.begin(), pairs.end(), 0);
  std::ranges::stable_sort(pairs, std::greater(), [&](int pair) {
    const PerEnvelope<Claim>& claims = record.proof->pairs[pair];
    const Claim& claim = claims[DecidingEnvelope(claims)];
    return std::tuple(claim.status, record.cell.pairs[pair].excluded,
                      claim.clearance ? -*claim.clearance : claim.least_margin.value_or(kInfinity));
  });
  return pairs;
}

std::string Evidence(const RunRecord& record, int pair) {
  const PerEnvelope<Claim>& claims = record.proof->pairs[pair];
  const Envelope envelope = DecidingEnvelope(claims);
  const Claim& claim = claims[envelope];
  std::string text = record.cell.pairs[pair].excluded ? "excluded; " : "";
  if (envelope == kWorstCase) text += "in the worst case, ";
  if (claim.clearance) return text + "always over " + FormatLength(*claim.clearance) + " apart";
  if (claim.status == ProofStatus::kProven) return text + "enclosed";
  if (!record.cell.pairs[pair].excluded) {
    return text + (claim.least_margin ? "needs a margin of " + FormatLength(*claim.least_margin)
                                      : "no margin is proven");
  }
  if (claim.status == ProofStatus::kRefuted) {
    return text + (claim.true_distance > 0
                       ? FormatLength(claim.true_distance) + " apart is a hazard"
                       : "they touch");
  }
  return text + FormatShare(claim.share_left.value_or(1)) + " of the space is left";
}

ProofStatus PairStatus(const RunRecord& record, int pair) {
  return record.proof->pairs[pair][DecidingEnvelope(record.proof->pairs[pair])].status;
}

/// The first rows of the bodies that stick out, under a heading; none if none do.
Rows ProtrudingRows(const RunRecord& record) {
  Rows rows = {{"Body", "Protrusion", ""}};
  for (const int index : BodiesByProtrusion(*record.proof)) {
    const BodyProof& body = record.proof->bodies[index];
    if (body.protrusion.value_or(1) <= 0 || rows.size() > kRowsInText) break;
    rows.push_back({record.cell.bodies[index].name, ProtrusionLabel(body), body.note});
  }
  return rows.size() > 1 ? rows : Rows();
}

Rows UnprovenRows(const RunRecord& record) {
  Rows rows = {{"Pair", "Status", "Evidence"}};
  std::int64_t more = 0;
  for (const int pair : PairsByGravity(record)) {
    if (PairStatus(record, pair) == ProofStatus::kProven) break;
    if (rows.size() > kRowsInText) {
      ++more;
      continue;
    }
    rows.push_back(
        {PairLabel(record.cell, pair), NameOf(PairStatus(record, pair)), Evidence(record, pair)});
  }
  if (more > 0) rows.push_back({FormatCount(more) + " more", "", ""});
  return rows.size() > 1 ? rows : Rows();
}

std::vector<std::pair<const char*, Rows>> TextTables(const RunRecord& record) {
  std::vector<std::pair<const char*, Rows>> tables = {
      {"lrrrr", CountRows(record)}, {"lrl", ProtrudingRows(record)}, {"lll", UnprovenRows(record)}};
  std::erase_if(tables, [](const auto& table) { return table.second.empty(); });
  return tables;
}

std::string TablesAsText(const RunRecord& record) {
  std::string text;
  for (const auto& [alignment, rows] : TextTables(record)) {
    TextTable table(alignment);
    for (const std::vector<std::string>& row : rows) table.Add(row);
    text += table.Render() + "\n";
  }
  return text;
}

Markup LeftOutNote(std::size_t all, const HtmlTable& table) {
  const std::int64_t left = static_cast<std::int64_t>(all) - table.rows();
  return left > 0 ? Note(Fill("{} more are in the JSON file.", FormatCount(left))) : Markup();
}

Markup ProtrusionTable(const RunRecord& record) {
  HtmlTable table("proof-bodies", "lrl", {"Body", "Protrusion, at most", ""});
  for (const int index : BodiesByProtrusion(*record.proof)) {
    if (table.bytes() > kProofTableBytes / 2) break;
    const BodyProof& body = record.proof->bodies[index];
    table.Add({Fill(R"(<a href="#proof" data-body="{}" data-protrusion="{}">{}</a>)", index,
                    body.protrusion ? fmt::format("{}", *body.protrusion) : "",
                    record.cell.bodies[index].name),
               Fill(R"(<span class="{}">{}</span>)",
                    body.protrusion.value_or(1) > 0 ? "missed" : "", ProtrusionLabel(body)),
               body.note});
  }
  return Fill(R"(<div style="max-height:38rem;overflow-y:auto">{}{}</div>)", table.Render(),
              LeftOutNote(record.cell.bodies.size(), table));
}

Markup PairClaimTable(const RunRecord& record, const std::vector<int>& pairs, const char* id) {
  HtmlTable table(id, "llll", {"Pair", "Status", "Evidence", ""});
  for (const int pair : pairs) {
    if (table.bytes() > kProofTableBytes) break;
    const PerEnvelope<Claim>& claims = record.proof->pairs[pair];
    const Claim& claim = claims[DecidingEnvelope(claims)];
    std::string q;
    for (const double value : claim.q) q += fmt::format("{}{}", q.empty() ? "" : ", ", value);
    table.Add({PairLabel(record.cell, pair), Badge(ToneOf(claim.status), NameOf(claim.status)),
               Evidence(record, pair),
               q.empty() ? Markup()
                         : Fill("<details><summary>{}</summary>{}</details>",
                                claim.masked ? "masked witness" : "witness", CodeBlock(q))});
  }
  return table.Render() + LeftOutNote(pairs.size(), table);
}

Markup PairClaims(const RunRecord& record, bool excluded) {
  std::vector<int> pairs = PairsByGravity(record);
  std::erase_if(pairs, [&](int pair) { return record.cell.pairs[pair].excluded != excluded; });
  if (pairs.empty()) return {};
  const std::size_t shown = std::min(pairs.size(), kRowsInText);
  const std::vector<int> rest(pairs.begin() + static_cast<std::ptrdiff_t>(shown), pairs.end());
  pairs.resize(shown);
  Markup part = Heading(excluded ? "Excluded pairs" : "Checked pairs") +
                PairClaimTable(record, pairs, excluded ? "proof-excluded" : "proof-checked");
  if (rest.empty()) return part;
  return part + Folded(CountOf(std::ssize(rest), "more pair"),
                       PairClaimTable(record, rest,
                                      excluded ? "proof-more-excluded" : "proof-more-checked"));
}

Markup ProofBody(const RunRecord& record) {
  const Rows rows = CountRows(record);
  HtmlTable counts("proof-counts", "lrrrr", {rows.front().begin(), rows.front().end()});
  for (std::size_t i = 1; i < rows.size(); ++i) counts.Add({rows[i].begin(), rows[i].end()});
  return counts.Render() + Note(kProofScope) + Heading("Protrusions") +
         Fill(R"(<div class="explorer">{}{}</div>)", Markup::Trusted(kProtrusionViewer),
              ProtrusionTable(record)) +
         PairClaims(record, true) + PairClaims(record, false);
}

const char* Headline(ProofStatus status) {
  constexpr std::array kWords = {"PROVEN", "UNDECIDED", "REFUTED"};
  return kWords.at(static_cast<std::size_t>(status));
}

Markup PartLinks(const RunRecord& record) {
  const std::vector<const RunRecord*> parts = record.Parts();
  Markup links;
  for (std::size_t i = 0; i < parts.size() && parts.size() > 1; ++i) {
    const ProofStatus status = StatusOf(*parts[i]->proof);
    links += Fill(R"(<li><a href="{}">{}</a> {}</li>)", ProofPageName(i), parts[i]->PartName(),
                  Badge(ToneOf(status), NameOf(status)));
  }
  return links.empty() ? links : Fill("<ul>{}</ul>", links);
}

}  // namespace

Markup ProofSection(const RunRecord& record, const std::string& /*log_path*/) {
  if (!record.proof) return {};
  const ProofStatus status = StatusOf(*record.proof);
  return Paragraph(Badge(ToneOf(status), NameOf(status)) + " " + ProofSentence(record)) +
         ProofBody(record);
}

Markup ProofScripts(const RunRecord& record) {
  if (!record.proof) return {};
  return Fill("<script>{}</script>", Markup::Trusted(std::string(ProtrusionScript())));
}

std::string ProofMarkdown(const RunRecord& record) {
  if (!record.proof) return {};
  std::string text = fmt::format("## Proof: {}\n\n{} {}\n\n", NameOf(StatusOf(*record.proof)),
                                 MarkdownText(ProofSentence(record)), MarkdownText(kProofScope));
  for (const auto& [alignment, rows] : TextTables(record)) {
    text += MarkdownTable(alignment, rows) + "\n";
  }
  return text;
}

std::string ProofText(const RunRecord& record) {
  if (!record.proof) return {};
  return Wrap(fmt::format("Proof: {}. {}", NameOf(StatusOf(*record.proof)), ProofSentence(record)),
              "", "  ") +
         "\n" + TablesAsText(record);
}

std::string ProofPageName(std::size_t part) {
  return part == 0 ? "proof.html" : fmt::format("proof-{}.html", part + 1);
}

std::string RenderProofPage(const RunRecord& record, std::size_t part) {
  const RunRecord& shown = *record.Parts().at(part);
  const ProofStatus status = StatusOfAllParts(record);
  const std::string about =
      record.others.empty() ? record.name : record.name + ", in all its parts";
  Markup reasons;
  for (const Reason& reason : ProofReasons(shown)) {
    reasons +=
        Fill(R"(<div class="halves reasons"><ul><li>{}</li></ul><ul><li>{}{}</li></ul></div>)",
             reason.problem, reason.remedy,
             reason.campaign_lines.empty() ? Markup() : CodeBlock(reason.campaign_lines));
  }
  HtmlTable inputs("inputs", "ll", {"File", "SHA-256"});
  for (const InputRecord& input : shown.provenance.inputs) {
    if (inputs.bytes() < budget::kList) inputs.Add({input.path, Code(input.sha256)});
  }
  HtmlTable warnings("warnings", "l", {"Warning"});
  for (const std::string& warning : shown.warnings) {
    if (warnings.bytes() < budget::kList) warnings.Add({warning});
  }
  Markup files = inputs.Render() + LeftOutNote(shown.provenance.inputs.size(), inputs);
  if (!shown.warnings.empty()) {
    files = warnings.Render() + LeftOutNote(shown.warnings.size(), warnings) + files;
  }
  Page page{
      fmt::format("{}: {} · nearmiss", record.name, NameOf(status)),
      Banner(ToneOf(status), about, Headline(status), shown.subject, PartLinks(record) + reasons),
      {{"proof", record.others.empty() ? "Proof" : "Proof for " + shown.PartName(),
        ProofSection(shown, "")},
       {"files", "Inputs", files}},
      Fill("<script>{}</script>", Markup::Trusted(std::string(SceneScript()))) +
          ProofScripts(shown)};
  const std::size_t room = budget::kPage - std::min(budget::kPage, RenderPage(page).size());
  page.scripts = SceneData(shown, room) + page.scripts;
  return RenderPage(page);
}

std::string RenderProofSummary(const RunRecord& record) {
  std::string text;
  if (!record.others.empty()) {
    text = fmt::format("{}, over all parts\n\n", Headline(StatusOfAllParts(record)));
  }
  for (const RunRecord* part : record.Parts()) {
    if (!record.others.empty()) text += Printable(part->PartName()) + ":\n";
    text += Wrap(fmt::format("{}: {}", Headline(StatusOf(*part->proof)), part->subject), "", "  ") +
            Wrap(ProofSentence(*part), "  ", "  ") + "\n" + TablesAsText(*part);
    for (const Reason& reason : ProofReasons(*part)) {
      text += Wrap(reason.problem, "  - ", "    ") + Wrap(reason.remedy, "    ", "    ") + "\n";
    }
  }
  return text + Wrap(kProofScope, "", "");
}

}  // namespace nearmiss

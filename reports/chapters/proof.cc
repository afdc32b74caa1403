#include <fmt/format.h>

#include "base/figures.h"
#include "base/text.h"
#include "reports/chapters/chapters.h"
#include "reports/record/proof_record.h"
#include "reports/render/assets.h"
#include "reports/verdict/assessment.h"

namespace nearmiss::reports {
namespace {

constexpr std::size_t kProofRowsInBrief = 10;

constexpr const char* kProofScope =
    "The proof covers the model, the margins and the pair list, within the joints' limits and "
    "locks. That the checker's code implements them is what campaigns test. Allowed pairs are not "
    "covered.";

// protrusions.js shows and fills this once it has drawn something.
constexpr const char* kProtrusionViewer = R"(<div id="protrusions" hidden><div class="tools">
<b id="protrusion-title"></b><label><input type="checkbox" id="protrusion-model"> Model</label>
<button id="protrusion-cell">Whole cell</button></div>
<canvas role="img" aria-labelledby="protrusion-title"></canvas><ul class="legend"></ul>
<p class="note">The truth, coloured by how far it lies outside its model. The colours are drawn on
simplified meshes; the table has the proven bounds.
<span class="on-screen">Choose a body in the table, drag to orbit, scroll to zoom.</span></p></div>)";

Tone ProofTone(ProofStatus status) {
  return std::array{Tone::kGood, Tone::kDoubt, Tone::kBad}.at(static_cast<std::size_t>(status));
}

Text ProofBadge(ProofStatus status) { return Badge(ProofTone(status), NameOf(status)); }

std::string ProofSentence(const PartRecord& record) {
  const ProofStatus status = StatusOf(record);
  const char* finding = status == ProofStatus::kProven    ? "No configuration is a miss"
                        : status == ProofStatus::kRefuted ? "Some configurations are missed"
                                                          : "No miss was found, but one may exist";
  if (!record.worst_case_assessed) {
    return fmt::format("{}. With no deflection given, the worst case was not assessed.", finding);
  }
  return finding + std::string(status == ProofStatus::kProven ? ", in either envelope." : ".");
}

Table ProofCounts(const PartRecord& record) {
  Table table("proof-counts", "lrrrr",
              {"Pairs", "Proven", "Refuted", "Undecided", "Least proven margin"});
  for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
    const auto count = [&](ProofStatus status) {
      return FormatCount(CountPairs(*record.proof, envelope, status));
    };
    const std::optional<double> margin = LeastMargin(*record.proof, record.cell, envelope);
    table.Add({Label(envelope), count(ProofStatus::kProven), count(ProofStatus::kRefuted),
               count(ProofStatus::kUndecided), margin ? FormatLeastMargin(*margin) : "none"});
  }
  return table;
}

/// Those without a bound first, and then from the greatest down.
std::vector<int> BodiesByProtrusion(const ProofRecord& proof) {
  return Ranked(proof.bodies.size(), std::greater(),
                [&](int body) { return proof.bodies[body].protrusion.value_or(kInfinity); });
}

std::string ProtrusionLabel(const BodyProof& body) {
  return body.protrusion ? FormatLength(*body.protrusion) : "no bound";
}

/// The worst first; among equals, exclusions, and then those that need the most margin.
std::vector<int> PairsWorstFirst(const CellRecord& cell, const ProofRecord& proof) {
  return Ranked(cell.pairs.size(), std::greater(), [&](int pair) {
    const Claim& claim = DecidingClaim(proof.pairs[pair]);
    return std::tuple(claim.status, cell.pairs[pair].excluded,
                      claim.clearance ? -*claim.clearance : claim.least_margin.value_or(kInfinity));
  });
}

std::string Evidence(const CellRecord& cell, const ProofRecord& proof, int pair) {
  const Claim& claim = DecidingClaim(proof.pairs[pair]);
  std::string text = cell.pairs[pair].excluded ? "excluded; " : "";
  if (DecidingEnvelope(proof.pairs[pair]) == kWorstCase) text += "in the worst case, ";
  if (claim.clearance) return text + "always over " + FormatLength(*claim.clearance) + " apart";
  if (claim.status == ProofStatus::kProven) return text + "enclosed";
  if (!cell.pairs[pair].excluded) {
    return text + (claim.least_margin
                       ? "needs a margin of " + FormatLeastMargin(*claim.least_margin)
                       : "no margin is proven");
  }
  if (claim.status == ProofStatus::kRefuted) {
    return text + (claim.true_distance > 0
                       ? FormatLength(claim.true_distance) + " apart is a hazard"
                       : "they touch");
  }
  return text + FormatShare(claim.share_left.value_or(1)) + " of the space is left";
}

/// The first of the bodies that stick out, and of the pairs that are not proven.
Blocks ProofFlaws(const CellRecord& cell, const ProofRecord& proof) {
  Table bodies("", "lrl", {"Body", "Protrusion", ""});
  for (const int index : BodiesByProtrusion(proof)) {
    const BodyProof& body = proof.bodies[index];
    if (body.protrusion.value_or(1) <= 0 || bodies.rows.size() == kProofRowsInBrief) break;
    bodies.Add({cell.bodies[index].name, ProtrusionLabel(body), body.note});
  }
  std::vector<int> unproven = PairsWorstFirst(cell, proof);
  std::erase_if(unproven, [&](int pair) {
    return DecidingClaim(proof.pairs[pair]).status == ProofStatus::kProven;
  });
  Table pairs("", "lll", {"Pair", "Status", "Evidence"});
  for (const int pair : First(kProofRowsInBrief, unproven)) {
    pairs.Add({PairLabel(cell, pair), NameOf(DecidingClaim(proof.pairs[pair]).status),
               Evidence(cell, proof, pair)});
  }
  const std::int64_t more = std::ssize(unproven) - std::ssize(pairs.rows);
  if (more > 0) pairs.Add({FormatCount(more) + " more", "", ""});
  return {When(!bodies.rows.empty(), Gap{}, bodies), When(!pairs.rows.empty(), Gap{}, pairs)};
}

/// The table with a row for each item that fits in `bytes`, and a note of the rest.
template <class Items, class Make>
Blocks ProofTable(std::size_t bytes, Table table, const Items& items, const Make& make_row) {
  const std::int64_t left = AddWithin(bytes, table, items, make_row);
  return {table, When(left > 0, Note{FormatCount(left) + " more are in the JSON file."})};
}

Element Protrusions(const CellRecord& cell, const ProofRecord& proof) {
  const auto row = [&](int index) {
    const BodyProof& body = proof.bodies[index];
    return Row{
        Inline(Fill(R"(<a href="#proof" data-body="{}" data-protrusion="{}">{}</a>)", index,
                    body.protrusion ? fmt::format("{}", *body.protrusion) : "",
                    cell.bodies[index].name),
               cell.bodies[index].name),
        body.protrusion.value_or(1) > 0 ? Alert(ProtrusionLabel(body)) : ProtrusionLabel(body),
        Message(body.note)};
  };
  const Element list{
      "div", Fill(R"(class="scrolls")"),
      ProofTable(budget::kProofBodies, {"proof-bodies", "lrl", {"Body", "Protrusion, at most", ""}},
                 BodiesByProtrusion(proof), row)};
  return {"div", Fill(R"(class="explorer")"), {Markup::Trusted(kProtrusionViewer), list}};
}

Blocks PairClaims(const CellRecord& cell, const ProofRecord& proof, bool excluded) {
  std::vector<int> pairs = PairsWorstFirst(cell, proof);
  std::erase_if(pairs, [&](int pair) { return cell.pairs[pair].excluded != excluded; });
  if (pairs.empty()) return {};
  const auto row = [&](int pair) {
    const Claim& claim = DecidingClaim(proof.pairs[pair]);
    const Markup witness =
        Fill("<details><summary>{}</summary><pre>{}</pre>\n</details>",
             claim.masked ? "masked witness" : "witness", JoinNumbers(claim.q, ", "));
    return Row{PairLabel(cell, pair), ProofBadge(claim.status), Evidence(cell, proof, pair),
               claim.q.empty() ? Text() : Inline(witness)};
  };
  const auto table = [&](const std::string& prefix, std::span<const int> some) {
    const std::string id = prefix + (excluded ? "excluded" : "checked");
    return ProofTable(budget::kProofPairs, {id, "llll", {"Pair", "Status", "Evidence", ""}}, some,
                      row);
  };
  const std::span<const int> rest = After(kProofRowsInBrief, pairs);
  const Folded more{CountOf(std::ssize(rest), "more pair"), table("proof-more-", rest)};
  return {Heading{excluded ? "Excluded pairs" : "Checked pairs"},
          table("proof-", First(kProofRowsInBrief, pairs)), When(!rest.empty(), more)};
}

std::string Headline(ProofStatus status) { return Uppercase(NameOf(status)); }

/// The status of each part, and why `shown` is not proven.
Blocks ProofOpening(const RunRecord& run, const PartRecord& shown) {
  List parts;
  for (const PartRecord& part : run.parts) {
    parts.items.push_back({LinkTo(ProofPageName(parts.items.size()), part.PartName()) + " " +
                           ProofBadge(StatusOf(part))});
  }
  Blocks blocks = {When(run.parts.size() > 1, parts)};
  for (const Reason& reason : ProofReasons(*shown.proof, shown.cell, shown.assumptions)) {
    blocks.push_back(
        WhyBesideNext(ListOf({reason.problem}), Remedy{{reason.remedy}, reason.campaign_lines}));
  }
  return blocks;
}

Blocks ProofInputs(const std::vector<std::string>& warnings,
                   const std::vector<InputRecord>& inputs) {
  const auto warning_row = [](const std::string& warning) { return Row{Message(warning)}; };
  return {When(!warnings.empty(),
               ProofTable(budget::kList, {"warnings", "l", {"Warning"}}, warnings, warning_row)),
          ProofTable(budget::kList, {"inputs", "ll", {"File", "SHA-256"}}, inputs, InputRow)};
}

Document ProofPage(const RunRecord& run, const PartRecord& shown) {
  const ProofStatus status = StatusOf(run);
  const bool is_alone = run.parts.size() == 1;
  return {.title = fmt::format("{}: {} · nearmiss", run.name(), NameOf(status)),
          .banner = {ProofTone(status), run.name() + (is_alone ? "" : ", in all its parts"),
                     Headline(status), shown.subject},
          .opening = {Script{CellViewScript()}, ProofOpening(run, shown)},
          .chapters = {{"proof", is_alone ? "Proof" : "Proof for " + shown.PartName(),
                        ProofChapter({run, shown, ""})},
                       {"assumptions", "Assumptions", AssumptionsChapter({run, shown, ""})},
                       {"files", "Inputs", ProofInputs(shown.warnings, shown.provenance.inputs)}}};
}

Blocks ProofSummaryOf(const PartRecord& part) {
  Blocks blocks = {Paragraph{Headline(StatusOf(part)) + ": " + part.subject, 2},
                   Indented{{Paragraph{ProofSentence(part)}}}, Gap{}, ProofCounts(part),
                   ProofFlaws(part.cell, *part.proof)};
  for (const Reason& reason : ProofReasons(*part.proof, part.cell, part.assumptions)) {
    const ListItem item{Message(reason.problem), {Remedy{{reason.remedy}, reason.campaign_lines}}};
    blocks.emplace_back(Indented{{Gap{}, List{{item}}}});
  }
  return blocks;
}

Document ProofSummary(const RunRecord& run) {
  const Formats titled_in = run.parts.size() == 1 ? 0 : kTerminal;
  const Line overall{fmt::format("{}, over all parts", Headline(StatusOf(run)))};
  Document document{.opening = {Only(titled_in, overall)},
                    .closing = {Gap{}, Paragraph{kProofScope}}};
  for (const PartRecord& part : run.parts) {
    document.chapters.push_back({"", part.PartName() + ":", ProofSummaryOf(part), titled_in});
  }
  return document;
}

}  // namespace

Blocks ProofChapter(const LoggedRun& run) {
  if (!run.record.proof) return {};
  const CellRecord& cell = run.record.cell;
  const ProofRecord& proof = *run.record.proof;
  const std::string title = fmt::format("Proof: {}", NameOf(StatusOf(run.record)));
  const std::string sentence = ProofSentence(run.record);
  return {Only(kHtml, Paragraph{ProofBadge(StatusOf(run.record)) + " " + sentence}),
          Only(kMarkdown, Heading{title, 2}, Paragraph{sentence + " " + kProofScope}),
          Only(kTerminal, Paragraph{title + ". " + sentence, 2}, Gap{}),
          ProofCounts(run.record),
          Only(kMarkdown | kTerminal, ProofFlaws(cell, proof)),
          Only(kHtml, Note{kProofScope}, Heading{"Protrusions"}, Protrusions(cell, proof),
               PairClaims(cell, proof, true), PairClaims(cell, proof, false),
               Script{ProtrusionScript()})};
}

}  // namespace nearmiss::reports

std::string nearmiss::ProofPageName(std::size_t part) {
  return part == 0 ? "proof.html" : fmt::format("proof-{}.html", part + 1);
}

std::string nearmiss::RenderProofPage(const RunRecord& run, std::size_t part) {
  const PartRecord& shown = run.parts.at(part);
  return DrawHtmlWithCellView(reports::ProofPage(run, shown), {&shown});
}

std::string nearmiss::RenderProofSummary(const RunRecord& run) {
  return DrawTerminal(reports::ProofSummary(run));
}

#include "model/settings/document_settings.h"
#include "reports/chapters/chapters.h"

namespace nearmiss::reports {
namespace {

std::string CellInWords(const CellRecord& cell) {
  std::int64_t triangles = 0;
  for (const BodyRecord& body : cell.bodies) triangles += body.triangles;
  const auto fitted = std::ranges::count(cell.bodies, true, &BodyRecord::fitted);
  return fmt::format(
      "{}, {}, {}{}", CountOf(std::ssize(cell.joints), "joint"),
      CountOf(std::ssize(cell.bodies), "body", "bodies"), CountOf(triangles, "true triangle"),
      fitted > 0 ? "; nearmiss fitted the model of " + CountOf(fitted, "body", "bodies") : "");
}

/// A line for each answer, with the names of its parts if they differ.
Text LinesOfParts(const LoggedRun& run, std::string (*say)(const PartRecord&)) {
  Text lines;
  const auto one = [&](const PartRecord& part) { return std::vector{say(part)}; };
  for (const std::string& line : SaidOfParts(run, one))
    lines = lines + (lines.spans.empty() ? Text() : Break()) + line;
  return lines;
}

std::string TolerancesInWords(const PartRecord& part) {
  return fmt::format("true distances are capped at {}; cylinders are tessellated to {}",
                     FormatLength(part.distance_cap), FormatLength(part.cylinder_tolerance));
}

std::string AuditInWords(const PartRecord& part) {
  return fmt::format("a second, plain oracle confirmed {} and {}",
                     CountOf(part.provenance.audited_samples, "sample"),
                     CountOf(part.provenance.audited_witnesses, "witness", "witnesses"));
}

Facts RunFacts(const LoggedRun& logged) {
  const Provenance& run = logged.record.provenance;
  return {
      {{"Program", "nearmiss " + run.version},
       {"Checker build",
        LinesOfParts(logged, [](const PartRecord& part) { return part.provenance.checker_build; })},
       {"Campaign", Literal(run.campaign_file)},
       {"Log", Literal(logged.log_path)},
       {"Digest", DigestText(logged.whole.digest)},
       {"Seed", std::to_string(run.seed)},
       {"Cell",
        LinesOfParts(logged, [](const PartRecord& part) { return CellInWords(part.cell); })},
       {"Run", fmt::format("started {}, took {} on {}", run.started, FormatTime(run.seconds),
                           ThreadsInWords(run))},
       {"Machine", run.machine},
       {"Tolerances", LinesOfParts(logged, TolerancesInWords)},
       {"Audit", LinesOfParts(logged, AuditInWords)}}};
}

Blocks Warnings(const std::vector<std::string>& warnings) {
  const Heading heading{Counted("Warnings", warnings.size())};
  if (warnings.empty()) return {Only(kHtml, heading, Note{"There are none."})};
  List list;
  const std::int64_t left = AddWithin(budget::kList, list, warnings, [](const std::string& text) {
    return ListItem{Message(text)};
  });
  return {Only(kHtml, heading, list, LeftOut(left, "warning", "see the log's /record")),
          Only(kMarkdown, Heading{"Warnings"}, Shortened(ListOf(warnings), "report.html"))};
}

Blocks Inputs(const std::vector<InputRecord>& inputs) {
  Table table("inputs", "ll", {"File, from the campaign's folder", "SHA-256"});
  const std::int64_t left = AddWithin(budget::kTable, table, inputs, InputRow);
  const Blocks all = {table, LeftOut(left, "file", "see the log's attribute input_sha256")};
  const std::string count =
      CountOf(std::ssize(inputs), "file and its hash", "files and their hashes");
  return {Only(kScreen, Folded{count, all}), Only(kPaper, all)};
}

Folded ResolvedCampaign(const std::string& text) {
  const Code shown{text.substr(0, budget::kCampaignText)};
  const std::int64_t left = std::ssize(text) - std::ssize(shown.lines);
  return {"The resolved campaign",
          {shown, LeftOut(left, "byte", "see the log's attribute campaign")}};
}

}  // namespace

Imprint ImprintOf(const RunRecord& run) {
  Imprint imprint{.title = "Collision checker acceptance report",
                  .reference = "",
                  .footer = fmt::format("{} · {}{}", run.name(), NameOf(VerdictOf(run)),
                                        run.digest.empty() ? "" : " · log " + run.digest),
                  .date = run.provenance().started};
  if (const auto& document = run.parts.front().document) {
    if (!document->title.empty()) imprint.title = document->title;
    imprint.reference = document->number;
    if (!document->issue.empty())
      imprint.reference += (document->number.empty() ? "Issue " : ", issue ") + document->issue;
  }
  return imprint;
}

Text DigestText(const std::string& digest) {
  return digest.empty() ? "none: the log is unfinished, or of an earlier release" : Literal(digest);
}

Blocks ProvenanceChapter(const LoggedRun& run) {
  const Provenance& provenance = run.record.provenance;
  return {
      Only(kHtml, RunFacts(run)),
      Warnings(run.covers_all ? run.whole.Warnings() : run.record.warnings),
      Only(kMarkdown, When(!run.whole.digest.empty(),
                           Paragraph{"The log's digest is " + Literal(run.whole.digest) + "."})),
      Only(kHtml, Heading{"Inputs"}, Inputs(provenance.inputs)),
      Only(kScreen, run.IsOfSeveralParts()
                        ? Block(Note{"Each part's page has its resolved campaign."})
                        : ResolvedCampaign(provenance.campaign_text)),
      Only(kPaper, Note{"The log holds the resolved campaign, with every default written in."})};
}

}  // namespace nearmiss::reports

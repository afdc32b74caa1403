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

std::string DigestInWords(const RunRecord& run) { return run.digest.empty() ? "none" : run.digest; }

Facts RunFacts(const LoggedRun& logged) {
  const PartRecord& record = logged.record;
  const Provenance& run = record.provenance;
  return {
      {{"Program", "nearmiss " + run.version},
       {"Checker build", run.checker_build},
       {"Campaign", Literal(run.campaign_file)},
       {"Log", Literal(logged.log_path)},
       {"Digest", Literal(DigestInWords(logged.whole))},
       {"Seed", std::to_string(run.seed)},
       {"Cell", CellInWords(record.cell)},
       {"Run", fmt::format("started {}, took {} on {}", run.started, FormatTime(run.seconds),
                           ThreadsInWords(run))},
       {"Machine", run.machine},
       {"Tolerances",
        fmt::format("true distances are capped at {}; cylinders are tessellated to {}",
                    FormatLength(record.distance_cap), FormatLength(record.cylinder_tolerance))},
       {"Audit", fmt::format("a second, plain oracle confirmed {} and {}",
                             CountOf(run.audited_samples, "sample"),
                             CountOf(run.audited_witnesses, "witness", "witnesses"))}}};
}

Blocks Warnings(const std::vector<std::string>& warnings) {
  const Heading heading{Counted("Warnings", warnings.size())};
  if (warnings.empty()) return {Only(kHtml, heading, Note{"There are none."})};
  List list;
  const std::int64_t left = AddWithin(budget::kList, list, warnings,
                                      [](const std::string& text) { return ListItem{text}; });
  return {Only(kHtml, heading, list, LeftOut(left, "warning", "see the log's /record")),
          Only(kMarkdown, Heading{"Warnings"}, Shortened(ListOf(warnings), "report.html"))};
}

Folded Inputs(const std::vector<InputRecord>& inputs) {
  Table table("inputs", "ll", {"File, from the campaign's folder", "SHA-256"});
  const std::int64_t left = AddWithin(budget::kTable, table, inputs, InputRow);
  return {CountOf(std::ssize(inputs), "file and its hash", "files and their hashes"),
          {table, LeftOut(left, "file", "see the log's attribute input_sha256")}};
}

Folded ResolvedCampaign(const std::string& text) {
  const Code shown{text.substr(0, budget::kCampaignText)};
  const std::int64_t left = std::ssize(text) - std::ssize(shown.lines);
  return {"The resolved campaign",
          {shown, LeftOut(left, "byte", "see the log's attribute campaign")}};
}

}  // namespace

Blocks ProvenanceChapter(const LoggedRun& run) {
  const Provenance& provenance = run.record.provenance;
  return {
      Only(kHtml, RunFacts(run)), Warnings(run.record.warnings),
      Only(kMarkdown, When(!run.whole.digest.empty(),
                           Paragraph{"The log's digest is " + Literal(run.whole.digest) + "."})),
      Only(kHtml, Heading{"Inputs"}, Inputs(provenance.inputs),
           ResolvedCampaign(provenance.campaign_text))};
}

}  // namespace nearmiss::reports

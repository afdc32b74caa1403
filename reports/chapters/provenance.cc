#include <algorithm>

#include "base/figures.h"
#include "reports/chapters/budget.h"
#include "reports/chapters/phrases.h"
#include "reports/chapters/sections.h"
#include "reports/render/html.h"

namespace nearmiss {
namespace {

Markup LeftOut(std::int64_t count, std::string_view noun, std::string_view place) {
  if (count == 0) return {};
  return Note(fmt::format("For size, this page leaves out {}; see the log's {}.",
                          CountOf(count, noun), place));
}

std::string CellInWords(const RunRecord& record) {
  std::int64_t triangles = 0;
  for (const BodyRecord& body : record.cell.bodies) triangles += body.triangles;
  const auto fitted = std::ranges::count(record.cell.bodies, true, &BodyRecord::fitted);
  return fmt::format(
      "{}, {}, {}{}", CountOf(std::ssize(record.cell.joints), "joint"),
      CountOf(std::ssize(record.cell.bodies), "body", "bodies"),
      CountOf(triangles, "true triangle"),
      fitted > 0 ? "; nearmiss fitted the model of " + CountOf(fitted, "body", "bodies") : "");
}

Markup RunFacts(const RunRecord& record, const std::string& log_path) {
  const Provenance& run = record.provenance;
  return Facts(
      {{"Program", "nearmiss " + run.version},
       {"Checker build", run.checker_build},
       {"Campaign", Code(run.campaign_file)},
       {"Log", Code(log_path)},
       {"Seed", std::to_string(run.seed)},
       {"Cell", CellInWords(record)},
       {"Run", fmt::format("started {}, took {} on {}", run.started, FormatTime(run.seconds),
                           ThreadsInWords(run))},
       {"Machine", run.machine},
       {"Tolerances",
        fmt::format("true distances are capped at {}; cylinders are tessellated to {}",
                    FormatLength(record.distance_cap), FormatLength(record.cylinder_tolerance))},
       {"Audit", fmt::format("a second, plain oracle confirmed {} and {}",
                             CountOf(run.audited_samples, "sample"),
                             CountOf(run.audited_witnesses, "witness", "witnesses"))}});
}

Markup Warnings(const std::vector<std::string>& warnings) {
  const Markup heading = Heading(fmt::format("Warnings ({})", FormatCount(std::ssize(warnings))));
  if (warnings.empty()) return heading + Note("There are none.");
  Markup items;
  std::int64_t shown = 0;
  while (shown < std::ssize(warnings) && items.size() < budget::kList) {
    items += Fill("<li>{}</li>", warnings[shown++]);
  }
  return heading + Fill("<ul>{}</ul>", items) +
         LeftOut(std::ssize(warnings) - shown, "warning", "/record");
}

Markup Inputs(const std::vector<InputRecord>& inputs) {
  HtmlTable table("inputs", "ll", {"File, from the campaign's folder", "SHA-256"});
  for (const InputRecord& input : inputs) {
    if (table.bytes() > budget::kList) break;
    table.Add({input.path, Code(input.sha256)});
  }
  return Heading("Inputs") +
         Folded(CountOf(std::ssize(inputs), "file and its hash", "files and their hashes"),
                table.Render() +
                    LeftOut(std::ssize(inputs) - table.rows(), "file", "attribute input_sha256"));
}

Markup ResolvedCampaign(std::string_view text) {
  const std::string_view shown = text.substr(0, budget::kCampaignText);
  return Folded("The resolved campaign",
                CodeBlock(shown) +
                    LeftOut(std::ssize(text) - std::ssize(shown), "byte", "attribute campaign"));
}

}  // namespace

Markup ProvenanceSection(const RunRecord& record, const std::string& log_path) {
  return RunFacts(record, log_path) + Warnings(record.warnings) + Inputs(record.provenance.inputs) +
         ResolvedCampaign(record.provenance.campaign_text);
}

Markup SignOffSection(const RunRecord& record) {
  Markup lines;
  for (const char* role : {"Prepared by", "Reviewed by", "Approved by"}) {
    lines += Fill("<b>{}</b><span>Name</span><span>Signature</span><span>Date</span>", role);
  }
  return Fill(
      R"(<p>The run of {} that started at {} with seed {} is <b>{}</b>, with {} and {}.</p>)"
      R"(<div class="signatures">{}</div>)",
      record.name, record.provenance.started, record.provenance.seed,
      NameOf(record.assessment.verdict), CountOf(std::ssize(record.findings), "finding"),
      CountOf(std::ssize(record.assessment.waivers), "waiver"), lines);
}

}  // namespace nearmiss

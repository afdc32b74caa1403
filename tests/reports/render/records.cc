#include "tests/reports/render/records.h"
#include "reports/chapters/documents.h"

namespace nearmiss {
namespace {

void AddCell(const std::string& suffix, PartRecord& record) {
  record.cell.joints = {{"elbow" + suffix, false, -1, 1}, {"rail" + suffix, true, 0, 0.5}};
  for (const char* name : {"base", "arm", "table", "lamp"}) {
    BodyRecord& body = record.cell.bodies.emplace_back();
    body.name = name + suffix;
    body.truth = {{"sphere", {0.1, 0, 0}}};
  }
  record.cell.bodies[1].moves = true;
  record.cell.bodies[2].open_meshes = {{"top.stl" + suffix, 2, 3}};
  record.cell.pairs = {{{1, 2}, 2, false, "close by design" + suffix, 0.002, 0, 0.0002},
                       {{1, 3}, 2, true, "out of reach" + suffix, 0.005, 0, {}}};
  record.cell.allowed = {{{0, 1}, "bolted" + suffix}};
}

void AddStatistics(Statistics& statistics) {
  const PerEnvelope<Counts> counts = {Counts{10'000, 1'950, 43, 7, 2}, {9'000, 2'900, 89, 11, 5}};
  statistics.counts = statistics.random_counts = statistics.classes[2] = counts;
  statistics.samplers = {{"random", 12'000, 0, counts}};
  statistics.pairs = {{counts, 0.001, 0.002, 0.004}, {}};
  statistics.sweeps = {{0, {std::vector<Counts>(4, counts[0]), std::vector<Counts>(4, counts[1])}}};
  statistics.margin_curves.fill({{0, 0.01, 0.02}, {7, 3, 0}, {43, 80, 200}, 0.0125});
  statistics.distances = {0.02, 0.02, {{5, 1}, {0, 30}}};
  statistics.latency = {3, 2e-6, 3e-6, 3e-6, std::vector<std::int64_t>(Latency::kBins)};
  statistics.latency.histogram[230] = 3;
}

Finding TableFinding() {
  Finding finding;
  finding.id = "N-0123456789";
  finding.count = 9;
  finding.masked = 2;
  finding.count_by_sampler = {9};
  finding.shortfall = 0.0105;
  finding.checker_distance = 0.0125;
  finding.q = {0.5, 0.25};
  finding.poses = {{0, 0, 0, 0, 0, 0, 1}};
  return finding;
}

}  // namespace

PartRecord RejectedRecord(const std::string& suffix) {
  PartRecord record;
  record.name = "bench" + suffix;
  record.subject = "a checker" + suffix;
  record.complete = record.worst_case_assessed = true;
  record.warnings = {"a warning" + suffix};
  Provenance& run = record.provenance;
  run.version = run.campaign_file = run.campaign_text = run.checker_build = run.machine =
      run.started = "text" + suffix;
  run.inputs = {{"arm.urdf" + suffix, "c0ffee" + suffix}};
  AddCell(suffix, record);
  AddStatistics(record.statistics);
  record.findings = {TableFinding()};
  record.assessment = {
      Verdict::kRejected,
      {{"It missed" + suffix, "Mend it" + suffix, "[checker]\nmargin = 1" + suffix}},
      {{"MISS-N", "No miss", "Count", "at most 0", "7" + suffix, Result::kFailed},
       {"SAMPLES", "Enough samples", "Count", "at least 1", "12,000", Result::kPassed}},
      {{"N-ffffffffff" + suffix, 0.003, "agreed" + suffix, "2031-01-31", WaiverStatus::kUnused}}};
  return record;
}

std::string HtmlOf(const PartRecord& part, const std::string& log_path) {
  return RenderHtml({{part}}, std::nullopt, log_path);
}

std::string MarkdownOf(const PartRecord& part, const std::string& log_path) {
  return RenderMarkdown({{part}}, log_path);
}

std::string JunitOf(const PartRecord& part, const std::string& log_path) {
  return RenderJunit({{part}}, log_path);
}

int Occurrences(std::string_view text, std::string_view needle) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(needle, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

}  // namespace nearmiss

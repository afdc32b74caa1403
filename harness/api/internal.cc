#include "harness/api/internal.h"

#include "base/named.h"
#include "base/supervision.h"
#include "reports/chapters/documents.h"
#include "reports/fixes/fixes.h"
#include "reports/log/journal.h"
#include "reports/summary/summary_json.h"
#include "reports/verdict/assessment.h"

namespace nearmiss::api {

harness::Verdict PublicVerdict(Verdict verdict) {
  if (verdict == Verdict::kAccepted) return harness::Verdict::kAccepted;
  return verdict == Verdict::kRejected ? harness::Verdict::kRejected
                                       : harness::Verdict::kInconclusive;
}

harness::Counts PublicCounts(const Counts& counts, bool counts_masked) {
  return {counts.true_negatives,
          counts.true_positives,
          counts.false_positives,
          counts.false_negatives,
          counts_masked ? std::optional(counts.masked_misses) : std::nullopt,
          counts.failures};
}

namespace {

harness::PartResult PublicPart(const PartRecord& record) {
  harness::PartResult part;
  part.phase = record.phase;
  part.checker = record.checker;
  part.verdict = PublicVerdict(record.assessment.verdict);
  part.joints = NamesOf(record.cell.joints);
  for (int pair = 0; pair < std::ssize(record.cell.pairs); ++pair)
    part.pairs.push_back(record.cell.BodyNames(pair));
  for (const Envelope envelope : kEnvelopes)
    part.counts[envelope] = PublicCounts(record.statistics.counts[envelope], record.counts_masked);
  for (const Finding& f : record.findings) {
    part.findings.push_back({f.id, f.envelope, record.cell.BodyNames(f.pair), NameOf(f.cause),
                             f.count, f.shortfall, f.q, f.waived});
  }
  for (const Fix& fix : FixesOf(record)) {
    part.fixes.push_back({fix.action, fix.about, fix.amount, fix.findings, fix.misses,
                          fix.false_alarms, fix.title, fix.detail});
  }
  return part;
}

/// Empty if a command line cannot say all that the source does.
std::vector<std::string> ArgumentsOf(const harness::CampaignSource& source) {
  if (!source.overlays.empty() || source.checker) return {};
  std::vector<std::string> words = {source.file.string()};
  words.insert(words.end(), source.xacro_arguments.begin(), source.xacro_arguments.end());
  if (source.srdf) words.insert(words.end(), {"--srdf", source.srdf->string()});
  if (source.model) words.insert(words.end(), {"--model", source.model->string()});
  if (source.geometry) words.insert(words.end(), {"--geometry", *source.geometry});
  for (const std::string& assignment : source.overrides)
    words.insert(words.end(), {"--set", assignment});
  return words;
}

}  // namespace

CampaignChanges ChangesOf(const harness::CampaignSource& source) {
  CampaignChanges changes{source.overrides};
  for (const harness::CampaignOverlay& overlay : source.overlays)
    changes.overlays.push_back(ParseToml(overlay.toml, overlay.name, overlay.folder));
  if (!source.checker) return changes;
  if (!(source.checker->check || source.checker->check_batch) || source.checker->name.empty())
    throw InputError({"the callable checker"}, "it needs a `name` and a `check`");
  changes.checker = std::make_shared<CallableChecker>(*source.checker);
  return changes;
}

harness::RunResult ResultOf(const RunRecord& run, std::filesystem::path folder) {
  harness::RunResult result{.verdict = PublicVerdict(VerdictOf(run)),
                            .stop_reason = "",
                            .parts = {},
                            .warnings = run.Warnings(),
                            .text = RenderSummary(run),
                            .json = SummaryJson(run),
                            .folder = std::move(folder)};
  for (const PartRecord& part : run.parts) {
    result.parts.push_back(PublicPart(part));
    if (!part.complete) result.stop_reason = part.stop_reason;
  }
  return result;
}

std::filesystem::path LogIn(const std::filesystem::path& run) {
  std::error_code absent;
  const std::filesystem::path log = run / "log.h5";
  return std::filesystem::exists(log, absent) || Journal::Beside(log).Exists() ? log : run;
}

RobotArguments FilesOf(const harness::CampaignSource& source) {
  return {source.file, source.srdf, source.model, source.geometry, source.xacro_arguments};
}

CampaignParts ReadSource(const harness::CampaignSource& source) {
  BeginStep("Reading the files");
  if (!source.file.empty() || source.overlays.empty()) {
    CampaignParts parts = ReadCampaignOrRobot(FilesOf(source), ChangesOf(source));
    for (Campaign& part : parts) {
      if (part.checker.name == parts.front().checker.name) part.arguments = ArgumentsOf(source);
    }
    return parts;
  }
  const harness::CampaignOverlay& first = source.overlays.front();
  if (FilesOf(source).HasFlags()) {
    throw InputError({first.name},
                     "an SRDF, model, geometry or xacro argument goes with a robot's file; name "
                     "that, or put it in the robot's table");
  }
  return ReadResolvedCampaign("name = \"cell\"", first.name, first.folder / first.name,
                              ChangesOf(source));
}

}  // namespace nearmiss::api

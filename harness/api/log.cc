#include "harness/api/log.h"

#include "base/files.h"
#include "base/supervision.h"
#include "harness/api/internal.h"
#include "harness/run/replay.h"
#include "harness/run/run_folder.h"
#include "harness/run/session.h"
#include "harness/verify/verify.h"
#include "reports/chapters/documents.h"
#include "reports/compare/compare.h"

namespace nearmiss::harness {

namespace {

namespace fs = std::filesystem;

LogReader OpenRun(const fs::path& run) {
  BeginStep("Reading the log");
  const fs::path log = api::LogIn(run);
  BringLogUpToDate(log);
  return LogReader(log);
}

RunResult WriteReportsAgain(const fs::path& run, const std::optional<fs::path>& out,
                            bool with_pdf) {
  BeginStep("Reading the log");
  const fs::path log = api::LogIn(run);
  const RunRecord record = RecoverRecord(log);
  const fs::path folder = out.value_or(FolderOf(log));
  RunFolder written(folder, InputsOf(record.provenance()));
  if (with_pdf) written.output.Reserve({kReportPdf});
  written.WriteReports(record, log);
  if (with_pdf) {
    BeginStep("Drawing the PDF");
    written.output.Write(kReportPdf, RenderPdf(record, log.string()));
  }
  written.output.Commit();
  return api::ResultOf(record, folder);
}

}  // namespace

struct Log::Impl {
  std::vector<PartReader> parts;
  RunResult result;
};

Log::Log(const fs::path& run) {
  const LogReader whole = OpenRun(run);
  Impl impl{{}, api::ResultOf(whole.run(), FolderOf(whole.path()))};
  for (std::size_t part = 0; part < impl.result.parts.size(); ++part)
    impl.parts.push_back(whole.Part(part));
  impl_ = std::make_shared<const Impl>(std::move(impl));
}

const RunResult& Log::result() const { return impl_->result; }

std::size_t Log::Rows(std::size_t part) const { return impl_->parts.at(part).rows(); }

Samples Log::ReadSamples(std::size_t first, std::size_t count, std::size_t part) const {
  SampleRows rows = impl_->parts.at(part).ReadSamples(first, count);
  Samples samples{std::move(rows.q), std::move(rows.sampler), {}};
  for (const Envelope e : kEnvelopes) {
    samples.envelopes[e] = {{},
                            std::move(rows.oracle_distance[e]),
                            std::move(rows.checker_distance[e]),
                            std::move(rows.oracle_pair[e]),
                            std::move(rows.checker_pair[e])};
    for (const nearmiss::Outcome outcome : rows.outcome[e])
      samples.envelopes[e].outcome.push_back(static_cast<Outcome>(outcome));
  }
  return samples;
}

RunResult Report(const fs::path& run, const std::optional<fs::path>& out, const Control& control) {
  return Supervised(control, [&] { return WriteReportsAgain(run, out, /*with_pdf=*/false); });
}

RunResult ReportWithPdf(const fs::path& run, const std::optional<fs::path>& out,
                        const Control& control) {
  return Supervised(control, [&] { return WriteReportsAgain(run, out, /*with_pdf=*/true); });
}

bool Replay(const fs::path& run, const ReplayOptions& options, std::ostream& text,
            const Control& control) {
  return Supervised(control, [&]() -> bool {
    const CampaignSource& source = options.campaign;
    if (source.file.empty() && api::FilesOf(source).HasFlags()) {
      throw InputError({"nearmiss replay"},
                       "a robot's flags go with its file; name that with --campaign");
    }
    return ReplayLog(
        OpenRun(run),
        {options.findings, api::FilesOf(source), api::ChangesOf(source), options.witnesses}, text);
  });
}

CompareResult Compare(const std::vector<fs::path>& runs, const std::optional<fs::path>& out,
                      const Control& control) {
  return Supervised(control, [&]() -> CompareResult {
    if (runs.size() < 2)
      throw InputError({"nearmiss compare"}, "it needs a baseline and a candidate");
    const LogReader baseline = OpenRun(runs.front());
    const LogReader candidate = OpenRun(runs.back());
    BeginStep("Comparing the runs");
    Comparison comparison = nearmiss::Compare(baseline, candidate);
    if (runs.size() > 2) {
      for (const fs::path& run : runs)
        comparison.trend.push_back(Summarise(OpenRun(run), comparison.part));
    }
    CompareResult result{comparison.regressions, RenderComparisonText(comparison),
                         ComparisonJson(comparison)};
    if (out) {
      Output output(*out, InputsOf(candidate.run().provenance()));
      output.Write("compare.json", result.json);
      output.Write("compare.html", RenderComparisonHtml(comparison));
      output.Write("compare.md", RenderComparisonMarkdown(comparison));
      output.Commit();
    }
    return result;
  });
}

VerifyResult Verify(const fs::path& run, const VerifyOptions& options, const Control& control) {
  return Supervised(control, [&]() -> VerifyResult {
    std::error_code absent;
    if (options.inputs && !fs::is_directory(*options.inputs, absent)) {
      throw InputError({options.inputs->string()},
                       "this is not a folder; give --inputs the one that holds the campaign file");
    }
    const Verification verified = VerifyLog(api::LogIn(run), options.inputs, options.sample);
    return {verified.differences, verified.unchecked, verified.digest,
            RenderVerification(verified)};
  });
}

}  // namespace nearmiss::harness

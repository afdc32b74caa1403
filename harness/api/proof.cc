#include "harness/api/proof.h"

#include "base/supervision.h"
#include "harness/api/internal.h"
#include "harness/prove/fit_files.h"
#include "harness/prove/fit_job.h"
#include "harness/prove/proof_files.h"
#include "reports/chapters/documents.h"
#include "reports/record/proof_record.h"
#include "reports/summary/summary_json.h"

namespace nearmiss::harness {

namespace {

ProofStatus PublicStatus(nearmiss::ProofStatus status) {
  if (status == nearmiss::ProofStatus::kProven) return ProofStatus::kProven;
  return status == nearmiss::ProofStatus::kRefuted ? ProofStatus::kRefuted
                                                   : ProofStatus::kUndecided;
}

ProofResult PublicProof(const RunRecord& record, const std::filesystem::path& folder,
                        bool is_finished) {
  std::vector<PairProof> pairs;
  for (const PartRecord& part : record.parts) {
    for (int pair = 0; pair < std::ssize(part.cell.pairs); ++pair) {
      const PerEnvelope<Claim>& claims = part.proof->pairs[pair];
      const Claim& claim = DecidingClaim(claims);
      pairs.push_back(
          {part.PartName(), part.cell.BodyNames(pair), PublicStatus(claim.status), claim.q});
    }
  }
  return {PublicStatus(StatusOf(record)), std::move(pairs),  record.Warnings(),
          RenderProofSummary(record),     ProofJson(record), is_finished,
          folder / ProofPageName(0)};
}

}  // namespace

ProofResult Prove(const CampaignSource& source, const std::optional<std::filesystem::path>& out,
                  const Control& control) {
  return Supervised(control, [&]() -> ProofResult {
    const WrittenProof written = ProveCampaign(api::ReadSource(source), out);
    Warn(written.record.Warnings());
    return PublicProof(written.record, written.folder, written.is_finished);
  });
}

FitResult Fit(const CampaignSource& source, const FitOptions& options, const Control& control) {
  return Supervised(control, [&]() -> FitResult {
    const FitReport report = FitCampaign(api::ReadSource(source), options.out, options.repair);
    Warn(report.proven.Warnings());
    return {PublicProof(report.proven, options.out, true), report.IsWithinTolerance(),
            RenderFitSummary(report), FitJson(report), options.out / kFittedCampaignFile};
  });
}

}  // namespace nearmiss::harness

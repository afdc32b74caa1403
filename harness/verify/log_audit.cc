#include "harness/verify/log_audit.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "base/named.h"
#include "base/parallel.h"
#include "base/supervision.h"
#include "harness/load/campaign_file.h"
#include "oracles/exact/auditor.h"
#include "oracles/exact/oracle.h"
#include "reports/record/proof_record.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

/// @throws InputError if it cannot be read as the run read it.
Cell ReadLoggedCell(const PartRecord& part, const std::filesystem::path& folder) {
  const Provenance& run = part.provenance;
  // The truth needs none of these, and their files may be elsewhere.
  const CampaignChanges changes{{"sampler=[]", "scenario=[]", "measurement=[]", "assumption=[]",
                                 "checker={}", "monitor={}", "acceptance={}"}};
  const std::filesystem::path file = folder / std::filesystem::path(run.campaign_file).filename();
  Campaign campaign = std::move(
      ReadResolvedCampaign(run.campaign_text, "the log's campaign", file, changes).front());
  for (const InputFile& input : campaign.inputs) {
    if (std::ranges::count(run.inputs, input.sha256, &InputRecord::sha256) == 0)
      throw InputError({input.path}, "this is not the file that the run read");
  }
  if (NamesOf(campaign.cell.joints) != NamesOf(part.cell.joints) ||
      NamesOf(campaign.cell.bodies) != NamesOf(part.cell.bodies)) {
    throw InputError({"the log's campaign"},
                     "it now gives other joints or bodies than the log has");
  }
  return std::move(campaign.cell);
}

/// The rows speak of the log's pairs, and another release may form others. Returns how many of the
/// cell's the log lacks.
std::int64_t TakeLoggedPairs(const CellRecord& logged, Cell& cell) {
  std::map<std::array<int, 2>, Pair> own;
  for (Pair& pair : std::exchange(cell.pairs, {})) own[{pair.a, pair.b}] = std::move(pair);
  for (const PairRecord& pair : logged.pairs) {
    const auto found = own.extract(pair.bodies);
    cell.pairs.push_back(found ? found.mapped()
                               : Pair{pair.bodies[0], pair.bodies[1], pair.excluded, pair.margin,
                                      pair.clearance, pair.deflection});
  }
  return std::ssize(own);
}

/// Something that the log says of the truth.
struct LoggedClaim {
  std::string name;
  std::function<void()> audit;
};

using SharedTruth = std::shared_ptr<const exact::ExactCell>;

/// A row does not list its hazards, so the oracle names them. The auditor checks those too.
void AuditRow(const SharedTruth& truth, const LoggedRow& row, double cap) {
  exact::Oracle oracle(truth, cap);
  Truth claim = oracle.Judge(row.q);
  for (const Envelope envelope : kEnvelopes) {
    const Reading& logged = row.readings[envelope];
    Reading& reading = claim.readings[envelope];
    reading = {logged.failed ? reading.raised : logged.raised, logged.distance, logged.pair};
  }
  exact::Audit(*truth, row.q, claim, cap);
}

std::vector<LoggedClaim> WitnessClaims(const SharedTruth& truth, const PartRecord& part) {
  std::vector<LoggedClaim> claims;
  const auto add = [&](std::string name, const auto& witness, int pair, Envelope envelope) {
    const bool is_nominal =
        envelope == kNominal || witness.true_distance <= part.cell.pairs[pair].clearance;
    const PairTruth claim{witness.true_distance, witness.deflection, {is_nominal, true}};
    claims.push_back({std::move(name), [&truth, &witness, pair, claim] {
                        exact::AuditPair(*truth, witness.q, pair, claim);
                      }});
  };
  for (const Finding& finding : part.findings) {
    if (finding.pair != kNone)
      add("the witness of finding " + finding.id, finding, finding.pair, finding.envelope);
  }
  for (int pair = 0; part.proof && pair < std::ssize(part.proof->pairs); ++pair) {
    for (const Envelope envelope : AssessedEnvelopes(part.worst_case_assessed)) {
      const Claim& claim = part.proof->pairs[pair][envelope];
      if (claim.q.empty()) continue;
      add(fmt::format("the proof's witness for {} ({})", PairLabel(part.cell, pair),
                      Label(envelope)),
          claim, pair, envelope);
    }
  }
  return claims;
}

/// What the auditor found, without the words that blame the oracle.
std::string GistOf(std::string_view failure) {
  failure = failure.substr(0, failure.find(", at q = "));
  const std::size_t colon = failure.find(": ");
  return std::string(colon == std::string_view::npos ? failure : failure.substr(colon + 2));
}

std::vector<std::string> FindRefuted(const std::vector<LoggedClaim>& claims) {
  std::vector<std::string> refuted(claims.size());
  std::atomic<std::size_t> done = 0;
  ParallelFor(claims.size(), [&](std::size_t i) {
    ThrowIfCancelled();
    try {
      claims[i].audit();
    } catch (const exact::AuditFailure& failure) {
      refuted[i] =
          fmt::format("the auditor refutes {}: {}", claims[i].name, GistOf(failure.what()));
    } catch (const std::invalid_argument&) {
      refuted[i] = claims[i].name + " has no valid configuration";
    }
    ShowProgress(static_cast<double>(++done) / static_cast<double>(claims.size()));
  });
  ThrowIfCancelled();
  std::erase(refuted, "");
  return refuted;
}

}  // namespace

LogAudit AuditLoggedPart(const PartRecord& part, const std::vector<LoggedRow>& rows,
                         const std::filesystem::path& folder) {
  LogAudit audit;
  SharedTruth truth;
  std::vector<LoggedClaim> claims = WitnessClaims(truth, part);
  if (claims.empty() && rows.empty()) return audit;
  Cell cell;
  try {
    BeginStep("Reading the files");
    cell = ReadLoggedCell(part, folder);
  } catch (const InputError& error) {
    audit.unchecked.push_back(
        fmt::format("the rows and witnesses, since the auditor has no truth ({})", error.what()));
    return audit;
  }
  if (const std::int64_t more = TakeLoggedPairs(part.cell, cell); more > 0) {
    audit.unchecked.push_back(CountOf(more, "pair") +
                              " that this release would judge, and the run did not");
  }
  truth = exact::MakeExactCell(std::move(cell), part.cylinder_tolerance);
  audit.rows = std::ssize(rows);
  audit.witnesses = std::ssize(claims);
  for (const LoggedRow& row : rows)
    claims.push_back(
        {fmt::format("row {}", row.row), [&] { AuditRow(truth, row, part.distance_cap); }});
  BeginStep("Auditing the rows and witnesses");
  audit.differences = FindRefuted(claims);
  return audit;
}

}  // namespace nearmiss

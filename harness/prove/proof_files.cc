#include "harness/prove/proof_files.h"

#include <fmt/format.h>

#include <cctype>
#include <set>
#include <utility>

#include "base/files.h"
#include "base/input_error.h"
#include "harness/judge/new_record.h"
#include "harness/prove/prove.h"
#include "model/io/table/joint_csv.h"
#include "reports/chapters/documents.h"
#include "reports/record/proof_record.h"
#include "reports/summary/summary_json.h"

namespace nearmiss {
namespace {

constexpr const char* kProofFile = "proof.json";
constexpr const char* kProofWitnessFile = "proof-witnesses.csv";

/// A table that a `list` sampler reads. Empty without a witness.
std::string WitnessTable(const RunRecord& record) {
  std::string rows;
  std::set<std::vector<double>> listed;
  for (const PerEnvelope<Claim>& pair : record.proof->pairs) {
    for (const Claim& claim : pair) {
      if (claim.q.empty() || !listed.insert(claim.q).second) continue;
      rows += fmt::format("{}\n", fmt::join(claim.q, ","));
    }
  }
  std::vector<std::string> names;
  names.reserve(record.cell.joints.size());
  for (const JointRecord& joint : record.cell.joints) names.push_back(CsvField(joint.name));
  return rows.empty() ? rows : fmt::format("{}\n{}", fmt::join(names, ","), rows);
}

}  // namespace

void RequirePairs(const Campaign& campaign) {
  if (campaign.cell.pairs.empty()) {
    throw InputError({campaign.file.string()},
                     "the cell has no pair to prove; add an obstacle, or allow fewer pairs (see "
                     "nearmiss inspect)");
  }
}

RunRecord ProveCampaign(CampaignParts parts) {
  std::vector<RunRecord> records;
  for (Campaign& part : parts) {
    RequirePairs(part);
    const PreparedCell prepared(std::move(part));
    records.emplace_back(BeginRecord(prepared.campaign, {})).proof = Prove(prepared);
  }
  return JoinParts(std::move(records));
}

std::filesystem::path PrepareProofFolder(const std::optional<std::filesystem::path>& chosen,
                                         std::string_view name) {
  std::filesystem::path folder = chosen.value_or("runs/" + AsFileName(name) + "-proof");
  MakeFolder(folder);
  for (const char* file : {kProofFile, kProofWitnessFile}) std::filesystem::remove(folder / file);
  for (std::size_t part = 0; std::filesystem::remove(folder / ProofPageName(part));) ++part;
  return folder;
}

void WriteProofFiles(const RunRecord& record, const std::filesystem::path& folder) {
  WriteFile(folder / kProofFile, ProofJson(record));
  for (std::size_t part = 0; part <= record.others.size(); ++part) {
    WriteFile(folder / ProofPageName(part), RenderProofPage(record, part));
  }
  if (const std::string table = WitnessTable(record); !table.empty()) {
    WriteFile(folder / kProofWitnessFile, table);
  }
}

}  // namespace nearmiss

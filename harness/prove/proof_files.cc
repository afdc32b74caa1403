#include "harness/prove/proof_files.h"

#include <fmt/format.h>

#include <deque>
#include <set>
#include <utility>

#include "base/figures.h"
#include "base/files.h"
#include "base/input_error.h"
#include "base/named.h"
#include "base/supervision.h"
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

/// A table that a `list` sampler reads, from the first part that has a witness and from those with
/// the same joints. Empty without one.
std::string WitnessTable(const RunRecord& run) {
  std::string header;
  std::string rows;
  std::set<std::vector<double>> listed;
  for (const PartRecord& part : run.parts) {
    const std::string own = JoinedWith(",", NamesOf(part.cell.joints), CsvField) + "\n";
    if (rows.empty()) header = own;
    if (own != header) continue;
    for (const PerEnvelope<Claim>& pair : part.proof->pairs) {
      for (const Claim& claim : pair) {
        if (claim.q.empty() || !listed.insert(claim.q).second) continue;
        rows += fmt::format("{}\n", JoinNumbers(claim.q, ","));
      }
    }
  }
  return rows.empty() ? rows : header + rows;
}

}  // namespace

void RequirePairs(const Cell& cell, const std::filesystem::path& file) {
  if (cell.pairs.empty()) {
    throw InputError({file.string()},
                     "the cell has no pair to prove; add an obstacle, or allow fewer pairs (see "
                     "nearmiss inspect)");
  }
}

WrittenProof ProveCampaign(CampaignParts parts, const std::optional<std::filesystem::path>& out) {
  for (const Campaign& part : parts) RequirePairs(part.cell, part.file);
  const std::vector inputs = InputPaths(parts.front().file, parts.front().inputs);
  std::filesystem::path folder = out.value_or("runs/" + AsFileName(parts.front().name) + "-proof");
  Output(folder, inputs).Reserve(ProofFileNames(parts.size()));

  const std::deque<PreparedCell> prepared = PrepareParts(std::move(parts));
  std::vector<PartRecord> records = Transformed(
      prepared, [](const PreparedCell& part) { return BeginRecord(part.campaign, {}); });
  ThrowIfStopped();
  KeepWork();
  bool is_finished = true;
  for (std::size_t i = 0; i < prepared.size(); ++i) {
    records[i].proof = Prove(prepared[i]);
    if (records[i].proof->timed_out && IsStopped()) is_finished = false;
  }

  RunRecord record{std::move(records)};
  if (!is_finished && std::filesystem::exists(folder / kProofFile)) folder /= "unfinished";
  Output output(folder, inputs);
  WriteProofFiles(record, output);
  output.Commit();
  return {std::move(record), std::move(folder), is_finished};
}

std::vector<std::string> ProofFileNames(std::size_t parts) {
  std::vector<std::string> names = {kProofFile};
  for (std::size_t part = 0; part < parts; ++part) names.push_back(ProofPageName(part));
  return names;
}

void WriteProofFiles(const RunRecord& record, Output& output) {
  BeginStep("Writing the proof");
  output.Write(kProofFile, ProofJson(record));
  std::size_t part = 0;
  for (; part < record.parts.size(); ++part)
    output.Write(ProofPageName(part), RenderProofPage(record, part));
  while (output.Retire(ProofPageName(part))) ++part;

  // An earlier proof's witnesses may have become a list of the campaign, and then they stay.
  output.Retire(kProofWitnessFile);
  const std::string table = WitnessTable(record);
  if (table.empty()) return;
  std::string name = kProofWitnessFile;
  for (int number = 2; !output.IsFree(name); ++number)
    name = fmt::format("proof-witnesses-{}.csv", number);
  if (name != kProofWitnessFile)
    Warn(fmt::format("{} is an input or a file of yours, so the new witnesses are in {}",
                     (output.folder() / kProofWitnessFile).string(), name));
  output.Write(name, table);
}

}  // namespace nearmiss

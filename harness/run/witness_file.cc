#include "harness/run/witness_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/named.h"
#include "base/text.h"
#include "model/io/inputs.h"
#include "model/io/table/joint_csv.h"

namespace nearmiss {
namespace {

std::set<std::vector<double>> ReadRows(const CellRecord& cell, const std::filesystem::path& file) {
  constexpr std::int64_t kRowsPerBlock = 4096;
  std::vector<Joint> joints;
  joints.reserve(cell.joints.size());
  for (const JointRecord& joint : cell.joints) joints.push_back({joint.name});
  const JointCsv csv(file, joints, kRowsPerBlock);
  std::set<std::vector<double>> rows;
  for (std::int64_t block = 0; block < csv.blocks(); ++block) {
    const std::vector<double> values = csv.ReadBlock(block);
    for (auto row = values.begin(); row != values.end(); row += std::ssize(joints))
      rows.emplace(row, row + std::ssize(joints));
  }
  return rows;
}

}  // namespace

std::filesystem::path WitnessFileOf(const RunRecord& run, const PartRecord& part,
                                    std::filesystem::path named) {
  std::error_code absent;
  const bool is_folder = std::filesystem::is_directory(named, absent);
  if (is_folder) named /= "witnesses.csv";
  const bool has_one_header = std::ranges::all_of(run.parts, [&](const PartRecord& other) {
    return NamesOf(other.cell.joints) == NamesOf(part.cell.joints);
  });
  if (part.phase.empty() || (has_one_header && !is_folder)) return named;
  return named.replace_filename(named.stem().string() + "." + part.phase +
                                named.extension().string());
}

std::int64_t KeepWitnesses(const CellRecord& cell, const std::vector<Finding>& findings,
                           const std::filesystem::path& file) {
  std::string header;
  for (const JointRecord& joint : cell.joints) header += CsvField(joint.name) + ",";
  header += "finding,envelope,cause,body_a,body_b";
  std::string text = header + "\n";
  std::set<std::vector<double>> known;
  if (std::filesystem::exists(file)) {
    text = Inputs({}).ReadText(file, {"--witnesses"});
    if (!text.starts_with(header)) {
      throw InputError({file.string(), 1},
                       "the file has other columns than this log's witnesses; name a new file");
    }
    if (Trim(text) != header) known = ReadRows(cell, file);
    if (!text.ends_with('\n')) text += '\n';
  }

  std::int64_t added = 0;
  for (const Finding& finding : findings) {
    if (!known.insert(finding.q).second) continue;
    const auto [a, b] = cell.BodyNames(finding.pair);
    text += fmt::format("{},{},{},{},{},{}\n", fmt::join(finding.q, ","), CsvField(finding.id),
                        NameOf(finding.envelope), NameOf(finding.cause), CsvField(a), CsvField(b));
    ++added;
  }
  if (added > 0) {  // A list sampler refuses a file without rows.
                    // It may well be an input, and keeps all that it had.
    Output::WriteNamed(file, {}, [&](std::ostream& stream) { stream << text; });
  }
  return added;
}

}  // namespace nearmiss

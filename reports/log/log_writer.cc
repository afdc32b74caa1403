#include "reports/log/log_writer.h"

#include <algorithm>
#include <cmath>

#include "reports/log/log_digest.h"
#include "reports/log/motion_log.h"
#include "reports/log/proof_log.h"
#include "reports/log/search_log.h"
#include "reports/record/log_format.h"
#include "reports/record/record_json.h"
#include "reports/verdict/assessment.h"

namespace nearmiss {
namespace {

constexpr std::size_t kChunkRows = 8192;
// Each write opens every dataset, which takes as long as copying a chunk.
constexpr std::size_t kChunksAtOnce = 4;

template <class Items, class Get>
auto Column(const Items& items, Get get) {
  std::vector<std::decay_t<std::invoke_result_t<Get, typename Items::value_type>>> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(std::invoke(get, item));
  return values;
}

template <class Items, class Get>
auto Flattened(const Items& items, Get get) {
  std::vector<
      typename std::decay_t<std::invoke_result_t<Get, typename Items::value_type>>::value_type>
      values;
  for (const auto& item : items) {
    const auto& row = std::invoke(get, item);
    values.insert(values.end(), row.begin(), row.end());
  }
  return values;
}

std::string JointUnit(const CellRecord& cell) {
  const auto sliding = std::ranges::count(cell.joints, true, &JointRecord::slides);
  if (sliding == 0) return "rad";
  return sliding == std::ssize(cell.joints) ? "m" : "rad or m, as in /joints/unit";
}

void WriteHeader(const Provenance& provenance, Hdf5File& file) {
  const Provenance& run = provenance;
  file.SetAttribute("format", kLogFormat);
  file.SetAttribute("format_version", kLogFormatVersion);
  file.SetAttribute("complete", std::int64_t{0});
  file.SetAttribute("seed", static_cast<std::int64_t>(run.seed));
  file.SetAttribute("version", run.version);
  file.SetAttribute("campaign", run.campaign_text);
  // An attribute holds 64 KiB at most, so thousands of files go in one text, as sha256sum prints.
  std::string hashes;
  for (const InputRecord& input : run.inputs) hashes += input.sha256 + "  " + input.path + "\n";
  file.SetAttribute("input_sha256", hashes);
}

void WriteCell(const PartRecord& record, Hdf5File& file) {
  file.WriteTexts("/joints/name", Column(record.cell.joints, &JointRecord::name));
  file.WriteTexts("/joints/unit", Column(record.cell.joints, [](const JointRecord& joint) {
                    return std::string(joint.slides ? "m" : "rad");
                  }));
  file.Write("/joints/lower", Column(record.cell.joints, &JointRecord::lower),
             {0, JointUnit(record.cell)});
  file.Write("/joints/upper", Column(record.cell.joints, &JointRecord::upper),
             {0, JointUnit(record.cell)});
  file.WriteTexts("/bodies/name", Column(record.cell.bodies, &BodyRecord::name));
  file.Write("/pairs/bodies", Flattened(record.cell.pairs, &PairRecord::bodies), {2});
  file.Write("/pairs/excluded", Column(record.cell.pairs, [](const PairRecord& pair) {
               return static_cast<std::uint8_t>(pair.excluded);
             }));
  file.Write("/pairs/margin", Column(record.cell.pairs, &PairRecord::margin), {0, "m"});
  file.Write("/pairs/clearance", Column(record.cell.pairs, &PairRecord::clearance), {0, "m"});
  file.WriteTexts("/samplers/kind", Column(record.statistics.samplers, &SamplerRecord::kind));

  file.Write("/display/vertices", Flattened(record.cell.meshes, &DisplayMesh::vertices), {3, "m"});
  file.Write("/display/triangles", Flattened(record.cell.meshes, &DisplayMesh::triangles), {3});
  file.Write("/display/sizes",
             Flattened(record.cell.meshes,
                       [](const DisplayMesh& mesh) {
                         return std::array<std::int64_t, 2>{std::ssize(mesh.vertices) / 3,
                                                            std::ssize(mesh.triangles) / 3};
                       }),
             {2});
}

void WriteFindings(const PartRecord& record, Hdf5File& file) {
  const std::vector<Finding>& findings = record.findings;
  file.WriteTexts("/findings/id", Column(findings, &Finding::id));
  file.WriteTexts("/findings/envelope", Column(findings, [](const Finding& f) {
                    return std::string(NameOf(f.envelope));
                  }));
  file.WriteTexts("/findings/cause",
                  Column(findings, [](const Finding& f) { return std::string(NameOf(f.cause)); }));
  file.Write("/findings/pair", Column(findings, &Finding::pair));
  file.Write("/findings/count", Column(findings, &Finding::count));
  file.Write("/findings/masked", Column(findings, &Finding::masked));
  file.Write("/findings/shortfall",
             Column(findings, [](const Finding& f) { return f.shortfall.value_or(std::nan("")); }),
             {0, "m"});
  file.Write("/findings/sample", Column(findings, &Finding::sample));
  file.Write("/findings/q", Flattened(findings, &Finding::q),
             {record.cell.joints.size(), JointUnit(record.cell)});
}

void WriteCounts(const PartRecord& record, Hdf5File& file) {
  const Statistics& statistics = record.statistics;
  for (const Envelope envelope : kEnvelopes) {
    const auto row = [&](const PerEnvelope<Counts>& both) {
      const Counts& c = both[envelope];
      return std::array{c.true_negatives, c.true_positives, c.false_positives, c.false_negatives,
                        record.counts_masked ? c.masked_misses : -1};
    };
    const auto row_of = [&](const auto& item) { return row(item.counts); };
    const std::string group = std::string("/statistics/") + NameOf(envelope);
    file.Write(group + "/counts", Flattened(std::span(&statistics.counts, 1), row));
    file.Write(group + "/by_sampler", Flattened(statistics.samplers, row_of), {5});
    file.Write(group + "/by_pair", Flattened(statistics.pairs, row_of), {5});
    file.Write(group + "/by_class", Flattened(statistics.classes, row), {5});
  }
}

void WriteResults(const PartRecord& record, Hdf5File& file) {
  WriteFindings(record, file);
  WriteCounts(record, file);
  WriteSearch(record, file);
  WriteProof(record, file);
  WriteMotion(record, file);
}

void WriteWhole(const RunRecord& run, Hdf5File& file) {
  file.WriteTexts("/parts", Column(std::span(run.parts).subspan(1), [](const PartRecord& part) {
                    return PartGroup(part.phase, part.checker);
                  }));
  file.SetAttribute("verdict", NameOf(VerdictOf(run)));
  const bool is_complete = std::ranges::all_of(run.parts, &PartRecord::complete);
  file.SetAttribute("complete", std::int64_t{is_complete ? 1 : 0});
}

}  // namespace

LogWriter::LogWriter(const std::filesystem::path& path, const PartRecord& record)
    : LogWriter(Hdf5File::Create(path), record) {
  WriteHeader(record.provenance, file_);
}

LogWriter::LogWriter(Hdf5File group, const PartRecord& record)
    : file_(std::move(group)), next_index_(record.statistics.samplers.size()) {
  WriteCell(record, file_);
  // A log whose size is known to be small does not pay for whole chunks.
  const auto rows = static_cast<std::size_t>(record.Samples());
  const std::size_t chunk = rows > 0 ? std::min(rows, kChunkRows) : kChunkRows;
  ForEachColumn(
      [&](const std::string& name, const auto& none) {
        file_.Write(name, none,
                    name == "/samples/q"
                        ? DatasetLayout{record.cell.joints.size(), JointUnit(record.cell), chunk}
                        : DatasetLayout{0, name.ends_with("_distance") ? "m" : "", chunk});
      },
      waiting_);
}

void LogWriter::Append(const JudgedUnit& unit) {
  SampleBlock block = MakeBlock(unit, {}, {});
  Append(block.sampler, block.samples, block.rows);
}

void LogWriter::Append(std::int64_t sampler, std::int64_t samples, SampleColumns& rows) {
  for (std::int64_t& index : rows.index) index += next_index_[sampler];
  next_index_[sampler] += samples;
  waiting_.Append(rows, 0, rows.size());
  if (waiting_.size() >= kChunksAtOnce * kChunkRows) Flush();
}

void LogWriter::Flush() {
  ForEachColumn(
      [&](const std::string& name, auto& values) {
        file_.Append(name, values);
        values.clear();
      },
      waiting_);
}

void LogWriter::FinishPart(const PartRecord& record, Verdict stated) {
  Flush();
  WriteResults(record, file_);
  file_.WriteTexts("/record", {RecordToJson(record, stated)});
}

std::string LogWriter::Finish(const RunRecord& run) {
  FinishPart(run.parts.front(), VerdictOf(run));
  WriteWhole(run, file_);
  std::string digest = SealLog(file_);
  file_.Close();
  return digest;
}

Hdf5File WriteCopiesOfRecord(const RunRecord& run) {
  Hdf5File file = Hdf5File::CreateInMemory();
  WriteHeader(run.parts.front().provenance, file);
  for (const PartRecord& part : run.parts) {
    Hdf5File group =
        file.Under(&part == &run.parts.front() ? "" : PartGroup(part.phase, part.checker));
    WriteCell(part, group);
    WriteResults(part, group);
  }
  WriteWhole(run, file);
  return file;
}

}  // namespace nearmiss

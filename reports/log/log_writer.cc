#include "reports/log/log_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "base/transformed.h"
#include "reports/log/log_digest.h"
#include "reports/record/log_format.h"
#include "reports/record/motion_record.h"
#include "reports/record/proof_record.h"
#include "reports/record/record_json.h"
#include "reports/record/search_record.h"
#include "reports/verdict/assessment.h"

namespace nearmiss {
namespace {

constexpr std::size_t kChunkRows = 8192;
// Each write opens every dataset, which takes as long as copying a chunk.
constexpr std::size_t kChunksAtOnce = 4;
constexpr double kNotGiven = std::numeric_limits<double>::quiet_NaN();
constexpr const char* kJointValueUnit = "rad or m, as in /joints/unit";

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
  return sliding == std::ssize(cell.joints) ? "m" : kJointValueUnit;
}

void WriteHeader(const Provenance& run, Hdf5File& file) {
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

void WriteCell(const CellRecord& cell, const std::vector<SamplerRecord>& samplers, Hdf5File& file) {
  file.WriteTexts("/joints/name", Transformed(cell.joints, &JointRecord::name));
  file.WriteTexts("/joints/unit", Transformed(cell.joints, [](const JointRecord& joint) {
                    return std::string(joint.slides ? "m" : "rad");
                  }));
  file.Write("/joints/lower", Transformed(cell.joints, &JointRecord::lower), {0, JointUnit(cell)});
  file.Write("/joints/upper", Transformed(cell.joints, &JointRecord::upper), {0, JointUnit(cell)});
  file.WriteTexts("/bodies/name", Transformed(cell.bodies, &BodyRecord::name));
  file.Write("/pairs/bodies", Flattened(cell.pairs, &PairRecord::bodies), {2});
  file.Write("/pairs/excluded", Transformed(cell.pairs, [](const PairRecord& pair) {
               return static_cast<std::uint8_t>(pair.excluded);
             }));
  file.Write("/pairs/margin", Transformed(cell.pairs, &PairRecord::margin), {0, "m"});
  file.Write("/pairs/clearance", Transformed(cell.pairs, &PairRecord::clearance), {0, "m"});
  file.WriteTexts("/samplers/kind", Transformed(samplers, &SamplerRecord::kind));

  file.Write("/display/vertices", Flattened(cell.meshes, &DisplayMesh::vertices), {3, "m"});
  file.Write("/display/triangles", Flattened(cell.meshes, &DisplayMesh::triangles), {3});
  file.Write("/display/sizes",
             Flattened(cell.meshes,
                       [](const DisplayMesh& mesh) {
                         return std::array<std::int64_t, 2>{std::ssize(mesh.vertices) / 3,
                                                            std::ssize(mesh.triangles) / 3};
                       }),
             {2});
}

void WriteFindings(const std::vector<Finding>& findings, const CellRecord& cell, Hdf5File& file) {
  file.WriteTexts("/findings/id", Transformed(findings, &Finding::id));
  file.WriteTexts("/findings/envelope", Transformed(findings, [](const Finding& f) {
                    return std::string(NameOf(f.envelope));
                  }));
  file.WriteTexts("/findings/cause", Transformed(findings, [](const Finding& f) {
                    return std::string(NameOf(f.cause));
                  }));
  file.Write("/findings/pair", Transformed(findings, &Finding::pair));
  file.Write("/findings/count", Transformed(findings, &Finding::count));
  file.Write("/findings/masked", Transformed(findings, &Finding::masked));
  file.Write(
      "/findings/shortfall",
      Transformed(findings, [](const Finding& f) { return f.shortfall.value_or(kNotGiven); }),
      {0, "m"});
  file.Write("/findings/sample", Transformed(findings, &Finding::sample));
  file.Write("/findings/q", Flattened(findings, &Finding::q),
             {cell.joints.size(), JointUnit(cell)});
}

void WriteCounts(const Statistics& statistics, bool counts_masked, Hdf5File& file) {
  for (const Envelope envelope : kEnvelopes) {
    const auto row = [&](const PerEnvelope<Counts>& both) {
      const Counts& c = both[envelope];
      return std::array{c.true_negatives, c.true_positives, c.false_positives, c.false_negatives,
                        counts_masked ? c.masked_misses : -1};
    };
    const auto row_of = [&](const auto& item) { return row(item.counts); };
    const std::string group = std::string("/statistics/") + NameOf(envelope);
    file.Write(group + "/counts", Flattened(std::span(&statistics.counts, 1), row));
    file.Write(group + "/by_sampler", Flattened(statistics.samplers, row_of), {5});
    file.Write(group + "/by_pair", Flattened(statistics.pairs, row_of), {5});
    file.Write(group + "/by_class", Flattened(statistics.classes, row), {5});
  }
}

void WriteMotionWitness(const std::string& group, const MotionWitness& witness, std::size_t joints,
                        Hdf5File& file) {
  file.Write(group + "/time", witness.times, {0, "s"});
  file.Write(group + "/q", witness.q, {joints, "rad or m"});
  for (const Envelope envelope : kEnvelopes) {
    file.Write(fmt::format("{}/{}/distance", group, NameOf(envelope)), witness.distances[envelope],
               {0, "m"});
  }
  if (witness.levels.empty()) return;
  using Change = std::pair<double, Level>;
  file.Write(group + "/level/time", Transformed(witness.levels, &Change::first), {0, "s"});
  file.Write(group + "/level/level", Transformed(witness.levels, [](const Change& change) {
               return static_cast<std::uint8_t>(change.second);
             }));
}

void WriteMotion(const std::vector<ScenarioRecord>& scenarios, std::size_t joints, Hdf5File& file) {
  if (scenarios.empty()) return;
  const auto write = [&](const std::string& name, const char* unit, auto get) {
    file.Write("/motion/scenarios/" + name, Transformed(scenarios, get), {0, unit});
  };
  file.WriteTexts("/motion/scenarios/name", Transformed(scenarios, &ScenarioRecord::name));
  for (const auto& count : MotionCountNames()) {
    write(count.first, "", [&](const ScenarioRecord& s) { return s.counts.*count.second; });
  }
  for (const Envelope e : kEnvelopes) {
    const std::string group = fmt::format("{}/", NameOf(e));
    write(group + "contacts", "", [&](const ScenarioRecord& s) { return s.outcomes[e].contacts; });
    write(group + "undecided", "",
          [&](const ScenarioRecord& s) { return s.outcomes[e].undecided; });
    write(group + "first_contact_time", "s", [&](const ScenarioRecord& s) {
      return s.outcomes[e].first_contact_time.value_or(kNotGiven);
    });
    write(group + "least_clearance", "m", [&](const ScenarioRecord& s) {
      return s.outcomes[e].least_clearance.value_or(kNotGiven);
    });
  }
  std::vector<std::string> ids;
  for (const ScenarioRecord& scenario : scenarios) {
    for (const MotionWitness& witness : scenario.witnesses) {
      WriteMotionWitness(fmt::format("/motion/witnesses/{}", ids.size()), witness, joints, file);
      ids.push_back(scenario.WitnessId(witness));
    }
  }
  if (!ids.empty()) file.WriteTexts("/motion/witnesses/id", ids);
}

void WriteProof(const ProofRecord& proof, std::size_t joints, Hdf5File& file) {
  const auto protrusion = [](const BodyProof& body) { return body.protrusion.value_or(kNotGiven); };
  file.Write("/proof/protrusion", Transformed(proof.bodies, protrusion), {0, "m"});
  for (const Envelope envelope : kEnvelopes) {
    std::vector<std::string> statuses;
    std::vector<double> margins;
    std::vector<double> clearances;
    std::vector<double> witnesses;
    for (const PerEnvelope<Claim>& pair : proof.pairs) {
      const Claim& claim = pair[envelope];
      statuses.emplace_back(NameOf(claim.status));
      margins.push_back(claim.least_margin.value_or(kNotGiven));
      clearances.push_back(claim.clearance.value_or(kNotGiven));
      witnesses.insert(witnesses.end(), claim.q.begin(), claim.q.end());
      witnesses.resize(statuses.size() * joints, kNotGiven);
    }
    const std::string group = std::string("/proof/") + NameOf(envelope);
    file.WriteTexts(group + "/status", statuses);
    file.Write(group + "/least_margin", margins, {0, "m"});
    file.Write(group + "/clearance", clearances, {0, "m"});
    file.Write(group + "/q", witnesses, {joints, kJointValueUnit});
  }
}

void WriteJointCoverage(const SearchRecord& search, Hdf5File& file) {
  std::vector<std::int32_t> joints;
  std::vector<double> starts;
  std::vector<std::int64_t> counts;
  for (int j = 0; j < std::ssize(search.joints); ++j) {
    const JointBins& bins = search.joints[j];
    for (int i = 0; i < std::ssize(bins.counts); ++i) {
      joints.push_back(j);
      starts.push_back((bins.first + i) * bins.width);
      counts.push_back(bins.counts[i]);
    }
  }
  file.Write("/search/joint_bins/joint", joints);
  file.Write("/search/joint_bins/start", starts, {0, kJointValueUnit});
  file.Write("/search/joint_bins/samples", counts);

  if (search.joint_pairs.empty()) return;
  const std::size_t side = search.GridSide();
  std::vector<std::uint8_t> visited;
  for (const JointGrid& grid : search.joint_pairs) {
    for (std::size_t bin = 0; bin < side * side; ++bin) {
      visited.push_back(bin / side < grid.rows.size() ? grid.rows[bin / side] >> bin % side & 1U
                                                      : 0);
    }
  }
  file.Write("/search/joint_pairs/joints", Flattened(search.joint_pairs, &JointGrid::joints), {2});
  file.Write("/search/joint_pairs/visited", visited, {side * side});
}

void WritePairCoverage(const SearchRecord& search, Hdf5File& file) {
  const auto write = [&](const std::string& name, auto get, const char* unit = "") {
    file.Write("/search/pairs/" + name, Transformed(search.pairs, get), {0, unit});
  };
  write("contact", &PairCoverage::contact);
  write("alone", &PairCoverage::alone);
  write("near", &PairCoverage::near);
  write(
      "closest", [](const PairCoverage& pair) { return pair.closest.value_or(kNotGiven); }, "m");
  write("out_of_reach",
        [](const PairCoverage& pair) { return static_cast<std::uint8_t>(pair.out_of_reach); });
}

void WriteStudies(const std::vector<Finding>& findings, std::size_t joints, Hdf5File& file) {
  std::vector<double> q(findings.size() * joints, kNotGiven);
  std::vector<double> lower = q;
  std::vector<double> upper = q;
  std::vector<std::uint8_t> bound_only(findings.size());
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const WitnessStudy* study = findings[i].study.get();
    bound_only[i] = IsShownByBoundOnly(findings[i]) ? 1 : 0;
    for (std::size_t j = 0; study != nullptr && j < study->q.size(); ++j) {
      q[i * joints + j] = study->q[j];
      lower[i * joints + j] = study->spans[j].lower;
      upper[i * joints + j] = study->spans[j].upper;
    }
  }
  file.Write("/search/findings/simple_q", q, {joints, kJointValueUnit});
  file.Write("/search/findings/missed_from", lower, {joints, kJointValueUnit});
  file.Write("/search/findings/missed_to", upper, {joints, kJointValueUnit});
  file.Write("/search/findings/bound_only", bound_only);
}

void WriteResults(const PartRecord& record, Hdf5File& file) {
  const std::size_t joints = record.cell.joints.size();
  WriteFindings(record.findings, record.cell, file);
  WriteCounts(record.statistics, record.counts_masked, file);
  if (record.search) {
    WriteJointCoverage(*record.search, file);
    WritePairCoverage(*record.search, file);
    WriteStudies(record.findings, joints, file);
  }
  if (record.proof) WriteProof(*record.proof, joints, file);
  if (record.motion) WriteMotion(record.motion->scenarios, joints, file);
}

void WriteWhole(const RunRecord& run, Hdf5File& file) {
  file.WriteTexts("/parts",
                  Transformed(std::span(run.parts).subspan(1), [](const PartRecord& part) {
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
  const CellRecord& cell = record.cell;
  WriteCell(cell, record.statistics.samplers, file_);
  // A log whose size is known to be small does not pay for whole chunks.
  const auto rows = static_cast<std::size_t>(record.Samples());
  const std::size_t chunk = rows > 0 ? std::min(rows, kChunkRows) : kChunkRows;
  ForEachColumn(
      [&](const std::string& name, const auto& none) {
        file_.Write(name, none,
                    name == "/samples/q"
                        ? DatasetLayout{cell.joints.size(), JointUnit(cell), chunk}
                        : DatasetLayout{0, name.ends_with("_distance") ? "m" : "", chunk});
      },
      waiting_);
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
    WriteCell(part.cell, part.statistics.samplers, group);
    WriteResults(part, group);
  }
  WriteWhole(run, file);
  return file;
}

}  // namespace nearmiss

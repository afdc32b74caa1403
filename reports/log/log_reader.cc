#include "reports/log/log_reader.h"

#include <fmt/core.h>

#include "base/input_error.h"
#include "base/supervision.h"
#include "reports/log/log_digest.h"
#include "reports/record/log_format.h"
#include "reports/record/record_json.h"
#include "reports/verdict/assessment.h"

namespace nearmiss {
namespace {

void ReadMeshes(const Hdf5File& file, PartRecord& record) {
  const auto sizes = file.Read<std::int64_t>("/display/sizes");
  std::size_t vertices = 0;
  std::size_t triangles = 0;
  for (std::size_t i = 0; i + 1 < sizes.size(); i += 2) {
    record.cell.meshes.push_back(
        {file.Read<float>("/display/vertices", vertices, sizes[i]),
         file.Read<std::uint32_t>("/display/triangles", triangles, sizes[i + 1])});
    vertices += sizes[i];
    triangles += sizes[i + 1];
  }
}

PartRecord ReadRecord(const Hdf5File& file) {
  PartRecord record = RecordFromJson(file.ReadText("/record"));
  ReadMeshes(file, record);
  // A log that has lost samples, or its flag, must not be trusted for its verdict.
  const auto rows = static_cast<std::int64_t>(file.Rows("/samples/q"));
  if (record.keeps_all ? rows != record.Samples() : rows > record.Samples()) {
    throw std::runtime_error(
        fmt::format("/samples/q has {} rows, but the run judged {}", rows, record.Samples()));
  }
  if (record.complete && file.NumberAttribute("complete") == 0) {
    throw std::runtime_error("it was never marked complete");
  }
  Conclude(record);
  return record;
}

void RefuseEdits(const std::filesystem::path& path, const std::vector<std::string>& edits) {
  if (edits.empty()) return;
  throw InputError({path.string()},
                   fmt::format("the log is edited or damaged ({}); nearmiss verify names all that "
                               "differs. Copy it again, or repeat the run",
                               edits.front()));
}

}  // namespace

void ThrowDamaged(const std::filesystem::path& path, std::string_view cause) {
  const bool is_cut = cause.find("truncated") != std::string_view::npos;
  throw InputError({path.string()},
                   fmt::format("the log is {} ({}); copy it again, or repeat the run",
                               is_cut ? "truncated" : "damaged or incomplete", cause));
}

Hdf5File OpenLog(const std::filesystem::path& path) {
  const Place place{path.string()};
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw InputError(place, fmt::format("{}; give the log.h5 that a run wrote",
                                        error ? error.message() : "this is not a file"));
  }
  if (!Hdf5File::HasSignature(path)) {
    throw InputError(place,
                     "this is not an HDF5 file, or is truncated to almost nothing; give "
                     "the log.h5 that a run wrote");
  }
  try {
    Hdf5File file = Hdf5File::Open(path);
    const std::optional<std::int64_t> version = file.NumberAttribute("format_version");
    if (file.TextAttribute("format") != kLogFormat || !version || *version < 1) {
      throw InputError(place,
                       "this HDF5 file is not a nearmiss log; give the log.h5 that a run wrote");
    }
    if (*version > kLogFormatVersion) {
      throw InputError(place, fmt::format("the log has format version {}, which is newer than the "
                                          "{} that this program reads; upgrade nearmiss",
                                          *version, kLogFormatVersion));
    }
    return file;
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& damage) {
    ThrowDamaged(path, damage.what());
  }
}

bool LogReader::LacksItsDigest() const {
  return run_->digest.empty() && !run_->parts.front().cell.digests.empty();
}

void RequireUnedited(const std::filesystem::path& path) {
  BeginStep("Checking the digest");
  RefuseEdits(path, FindEdits(OpenLog(path), DigestScope::kAll));
}

LogReader::LogReader(std::filesystem::path path, Edits edits)
    : path_(std::move(path)), file_(OpenLog(path_)) {
  std::vector<std::string> edited;
  try {
    const std::size_t parts = 1 + (file_.Has("/parts") ? file_.Rows("/parts") : 0);
    for (std::size_t part = 0; part < parts; ++part) run_->parts.push_back(ReadRecord(Group(part)));
    run_->digest = DigestOfLog(file_);
    if (edits == Edits::kAllowed) return;
    edited = FindEdits(file_, DigestScope::kRecords);
  } catch (const std::runtime_error& damage) {
    ThrowDamaged(path_, damage.what());
  }
  if (LacksItsDigest()) edited.emplace_back(kDigestRemoved);
  RefuseEdits(path_, edited);
}

Hdf5File LogReader::Group(std::size_t part) const {
  return file_.Under(part == 0 ? "" : file_.ReadText("/parts", part - 1));
}

PartReader LogReader::Part(std::size_t index) const {
  const PartRecord& record = run_->parts.at(index);
  return {path_, Group(index), {run_, &record}};
}

std::size_t PartReader::rows() const { return file_.Rows("/samples/q"); }

SampleRows PartReader::ReadSamples(std::size_t first, std::size_t count) const {
  try {
    SampleRows rows;
    rows.sampler = file_.Read<std::int32_t>("/samples/sampler", first, count);
    const auto read = [&]<class T>(std::vector<T>& values, const std::string& name,
                                   std::size_t width) {
      values = file_.Read<T>(name, first, count);
      if (values.size() != rows.size() * width)
        throw std::runtime_error(name + " has the wrong size");
    };
    read(rows.q, "/samples/q", record_->cell.joints.size());
    read(rows.index, "/samples/index", 1);
    read(rows.boundary, "/samples/boundary", 1);
    for (const Envelope envelope : kEnvelopes) {
      read(rows.outcome[envelope], SamplesPath(envelope, "outcome"), 1);
      read(rows.masked_miss[envelope], SamplesPath(envelope, "masked_miss"), 1);
      read(rows.oracle_pair[envelope], SamplesPath(envelope, "oracle_pair"), 1);
      read(rows.checker_pair[envelope], SamplesPath(envelope, "checker_pair"), 1);
      read(rows.oracle_distance[envelope], SamplesPath(envelope, "oracle_distance"), 1);
      read(rows.checker_distance[envelope], SamplesPath(envelope, "checker_distance"), 1);
    }
    return rows;
  } catch (const std::runtime_error& damage) {
    ThrowDamaged(path_, damage.what());
  }
}

}  // namespace nearmiss

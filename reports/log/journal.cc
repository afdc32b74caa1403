#include "reports/log/journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include "base/bytes.h"
#include "base/child_process.h"
#include "base/files.h"
#include "base/supervision.h"

namespace nearmiss {

namespace {

namespace fs = std::filesystem;

constexpr const char* kPlanFile = "plan";
constexpr const char* kRowsExtension = ".rows";
constexpr const char* kStateExtension = ".state";

constexpr const char* kStudiesFile = "studies";
// Set in a state's count of bytes, unless an earlier release wrote it, whose records have no
// checksums.
constexpr std::uint64_t kHasChecksums = std::uint64_t{1} << 63U;

struct BlockHeader {
  std::int64_t part;
  std::int64_t sampler;
  std::int64_t unit;
  std::int64_t samples;
  std::uint64_t bytes;
};

/// A record is this twice, and then its rows. Either copy tells which unit it is, and where the
/// next begins.
struct CheckedHeader {
  BlockHeader header;
  std::uint64_t rows_checksum;
  std::uint64_t own_checksum;

  [[nodiscard]] std::uint64_t Checksum() const {
    return XXH3_64bits(this, offsetof(CheckedHeader, own_checksum));
  }
};

constexpr std::size_t kRecordHead = 2 * sizeof(CheckedHeader);
// In place of rows, which take more, a record of several units has their count and stride.
constexpr std::size_t kRunBytes = 2 * sizeof(std::int64_t);

std::uint64_t ChecksumOf(std::string_view rows) { return XXH3_64bits(rows.data(), rows.size()); }

/// The first copy that is whole.
std::optional<CheckedHeader> WholeHeader(std::string_view record_head) {
  for (ByteReader in{record_head}; !in.bytes.empty();) {
    const auto copy = in.Take<CheckedHeader>();
    if (copy.own_checksum == copy.Checksum()) return copy;
  }
  return std::nullopt;
}

/// A checksum follows the contents, since a wrong count would be worse than none.
void ReplaceFile(const fs::path& file, std::string_view contents) {
  const fs::path draft = file.string() + ".partial";
  ByteWriter checksum;
  checksum.Put(std::hash<std::string_view>()(contents));
  std::ofstream stream(draft, std::ios::binary);
  stream << contents << checksum.bytes;
  stream.close();
  if (!stream) ThrowUnwritable(draft);
  CommitFile(draft, file);
}

std::string ReadReplaced(const fs::path& file) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  std::string bytes = std::move(contents).str();
  const std::size_t size = bytes.size() - sizeof(std::size_t);
  const std::string_view all = bytes;
  if (all.size() < sizeof(std::size_t) || ByteReader{all.substr(size)}.Take<std::size_t>() !=
                                              std::hash<std::string_view>()(all.substr(0, size))) {
    throw std::runtime_error(file.filename().string() + " does not match its checksum");
  }
  bytes.resize(size);
  return bytes;
}

std::vector<fs::path> FilesEndingIn(const char* extension, const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, no_folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

class JournalSource final : public WorkSource {
 public:
  explicit JournalSource(const fs::path& state)
      : state_(state), rows_(fs::path(state).replace_extension(kRowsExtension)) {
    const auto count = ByteReader{ReadReplaced(state)}.Take<std::uint64_t>();
    has_checksums_ = (count & kHasChecksums) != 0;
    end_ = count & ~kHasChecksums;
  }

  [[nodiscard]] std::string State() const override {
    return ReadReplaced(state_).substr(sizeof end_);
  }

  void Seek(int part, int sampler, std::size_t /*rows_at_once*/) override {
    wanted_ = {part, sampler};
    position_ = 0;
  }

  std::optional<SampleBlock> Next(bool with_rows) override {
    // Opened anew each time, since there may be thousands of sources.
    std::ifstream stream;
    stream.rdbuf()->pubsetbuf(nullptr, 0);
    stream.open(rows_, std::ios::binary);
    while (position_ < end_) {
      const CheckedHeader checked = ReadHeader(stream);
      const BlockHeader& header = checked.header;
      const bool is_wanted = std::pair(header.part, header.sampler) == wanted_;
      SampleBlock block{{header.part, header.sampler, header.unit, header.samples}};
      if (is_wanted && (with_rows || header.bytes == kRunBytes)) {
        const std::string rows = Read(stream, header.bytes);
        if (IsDamaged(checked, rows))
          throw std::runtime_error(rows_.filename().string() + " does not match its checksums");
        Decode(rows, block);
      } else {
        Advance(header.bytes);
      }
      if (is_wanted) return block;
    }
    return std::nullopt;
  }

  void FindDamage(std::vector<DamagedUnit>& damaged) {
    std::ifstream stream(rows_, std::ios::binary);
    for (position_ = 0; position_ < end_;) {
      ThrowIfCancelled();
      const std::uint64_t start = position_;
      const CheckedHeader checked = ReadHeader(stream);
      const BlockHeader& header = checked.header;
      if (IsDamaged(checked, Read(stream, header.bytes)))
        damaged.push_back(
            {{{header.part, header.sampler, header.unit, header.samples}}, rows_, start});
    }
  }

 private:
  [[noreturn]] void ThrowCut() const {
    throw std::runtime_error(rows_.filename().string() + " is cut short or overwritten");
  }

  [[nodiscard]] bool IsDamaged(const CheckedHeader& checked, std::string_view rows) const {
    return has_checksums_ && ChecksumOf(rows) != checked.rows_checksum;
  }

  CheckedHeader ReadHeader(std::ifstream& stream) {
    if (!has_checksums_)
      return {ByteReader{Read(stream, sizeof(BlockHeader))}.Take<BlockHeader>(), 0, 0};
    const std::optional<CheckedHeader> whole = WholeHeader(Read(stream, kRecordHead));
    if (!whole) ThrowCut();
    return *whole;
  }

  void Advance(std::uint64_t bytes) {
    if (bytes > end_ - position_) ThrowCut();
    position_ += bytes;
  }

  std::string Read(std::ifstream& stream, std::uint64_t size) {
    stream.seekg(static_cast<std::streamoff>(position_));
    Advance(size);
    std::string bytes(size, '\0');
    if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) ThrowCut();
    return bytes;
  }

  void Decode(std::string_view bytes, SampleBlock& block) const {
    if (bytes.empty()) return;
    try {
      if (bytes.size() != kRunBytes) return block.rows.Decode(bytes);
      ByteReader in{bytes};
      block.count = in.Take<std::int64_t>();
      block.stride = in.Take<std::int64_t>();
    } catch (const std::out_of_range&) {
      ThrowCut();
    }
  }

  fs::path state_;
  fs::path rows_;
  bool has_checksums_;
  std::uint64_t end_;
  std::uint64_t position_ = 0;
  std::pair<std::int64_t, std::int64_t> wanted_;
};

}  // namespace

bool Journal::Exists() const { return fs::exists(folder_ / kPlanFile); }

bool Journal::IsInUse() const {
  return std::ranges::any_of(FilesEndingIn(kRowsExtension, folder_), [](const fs::path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    const bool is_held = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return is_held;
  });
}

void Journal::Create(const Plan& plan) const {
  Remove();
  fs::create_directories(folder_);
  ReplaceFile(folder_ / kPlanFile, SavePlan(plan));
}

void Journal::Remove() const {
  // The plan goes first: without it, what a kill leaves here counts for nothing.
  std::error_code ignored;
  if (Exists()) fs::remove(folder_ / kPlanFile);
  fs::remove(folder_ / kStudiesFile, ignored);
  // Only our own files, in case the user keeps something in a folder of this name.
  for (const char* extension : {kStateExtension, kRowsExtension, ".partial"}) {
    for (const fs::path& file : FilesEndingIn(extension, folder_)) fs::remove(file);
  }
  if (fs::is_directory(folder_, ignored)) fs::remove(folder_, ignored);
}

Plan Journal::ReadPlan() const { return LoadPlan(ReadReplaced(folder_ / kPlanFile)); }

WorkSources Journal::ReadSources() const {
  WorkSources sources;
  for (const fs::path& state : FilesEndingIn(kStateExtension, folder_))
    sources.push_back(std::make_unique<JournalSource>(state));
  return sources;
}

std::vector<DamagedUnit> Journal::FindDamage() const {
  std::vector<DamagedUnit> damaged;
  for (const fs::path& state : FilesEndingIn(kStateExtension, folder_))
    JournalSource(state).FindDamage(damaged);
  return damaged;
}

bool Journal::Repair(const DamagedUnit& damaged, const SampleBlock& again) {
  const std::string record = JournalWriter::Encode(again, again.rows);
  const auto position = static_cast<std::streamoff>(damaged.position);
  std::fstream stream(damaged.file, std::ios::binary | std::ios::in | std::ios::out);
  std::string head(kRecordHead, '\0');
  if (!stream.seekg(position).read(head.data(), std::ssize(head))) ThrowUnwritable(damaged.file);
  const std::optional<CheckedHeader> stored = WholeHeader(head);
  if (!stored || stored->own_checksum != ByteReader{record}.Take<CheckedHeader>().own_checksum)
    return false;
  stream.seekp(position) << record;
  stream.close();
  if (!stream) ThrowUnwritable(damaged.file);
  return true;
}

std::string Journal::ReadStudies() const {
  try {
    return ReadReplaced(folder_ / kStudiesFile);
  } catch (const std::runtime_error&) {
    return {};  // They are made again.
  }
}

void Journal::WriteStudies(std::string_view studies) const {
  ReplaceFile(folder_ / kStudiesFile, studies);
}

JournalWriter::JournalWriter(const Journal& journal, const std::string& name)
    : rows_path_(journal.folder() / (name + kRowsExtension)),
      rows_(open(rows_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (rows_ < 0) ThrowUnwritable(rows_path_);
  flock(rows_, LOCK_EX);  // Where there are no locks, writing the log finds a unit done twice.
}

JournalWriter::~JournalWriter() { close(rows_); }

std::string JournalWriter::Encode(const UnitRun& units, const SampleColumns& rows) {
  ByteWriter out{std::string(kRecordHead, '\0')};
  if (rows.size() > 0) rows.Encode(out);
  if (units.count > 1) out.Put(std::array{units.count, units.stride});
  const std::string_view body = std::string_view(out.bytes).substr(kRecordHead);
  CheckedHeader checked{
      {units.part, units.sampler, units.unit, units.samples, body.size()}, ChecksumOf(body), 0};
  checked.own_checksum = checked.Checksum();
  for (const std::size_t at : {std::size_t{0}, sizeof checked})
    std::memcpy(out.bytes.data() + at, &checked, sizeof checked);
  return std::move(out.bytes);
}

void JournalWriter::Append(std::string_view encoded) {
  if (!WriteExactly(rows_, encoded.data(), encoded.size())) ThrowUnwritable(rows_path_);
  bytes_ += encoded.size();
}

void JournalWriter::Append(const UnitRun& unit) {
  const auto [open, is_new] = open_runs_.try_emplace({unit.part, unit.sampler}, unit);
  if (!is_new && !open->second.Extend(unit)) Append(Encode(std::exchange(open->second, unit)));
}

void JournalWriter::Checkpoint(std::string_view state) {
  for (const auto& open : std::exchange(open_runs_, {})) Append(Encode(open.second));
  if (fdatasync(rows_) != 0) ThrowUnwritable(rows_path_);
  ByteWriter out;
  out.Put(bytes_ | kHasChecksums);
  out.bytes += state;
  ReplaceFile(fs::path(rows_path_).replace_extension(kStateExtension), out.bytes);
}

}  // namespace nearmiss

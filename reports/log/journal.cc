#include "reports/log/journal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>
#include <sstream>
#include "base/bytes.h"
#include "base/files.h"

namespace nearmiss {

namespace {

namespace fs = std::filesystem;

constexpr const char* kPlanFile = "plan";
constexpr const char* kRowsExtension = ".rows";
constexpr const char* kStateExtension = ".state";

struct BlockHeader {
  std::int64_t part;
  std::int64_t sampler;
  std::int64_t unit;
  std::int64_t samples;
  std::uint64_t bytes;
};

void WriteAll(int descriptor, std::string_view bytes, const fs::path& file) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) ThrowUnwritable(file);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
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
      : state_(state),
        rows_(fs::path(state).replace_extension(kRowsExtension)),
        end_(ByteReader{ReadReplaced(state)}.Take<std::uint64_t>()) {}

  [[nodiscard]] std::string State() const override {
    return ReadReplaced(state_).substr(sizeof end_);
  }

  void Seek(int part, int sampler) override {
    wanted_ = {part, sampler};
    position_ = 0;
  }

  std::optional<SampleBlock> Next(bool with_rows) override {
    // Opened anew each time, since there may be thousands of sources.
    std::ifstream stream;
    stream.rdbuf()->pubsetbuf(nullptr, 0);
    stream.open(rows_, std::ios::binary);
    while (position_ < end_) {
      const auto header = ByteReader{Read(stream, sizeof(BlockHeader))}.Take<BlockHeader>();
      const bool is_wanted = std::pair(header.part, header.sampler) == wanted_;
      SampleBlock block{header.part, header.sampler, header.unit, header.samples};
      if (is_wanted && with_rows) {
        Decode(Read(stream, header.bytes), block.rows);
      } else {
        Advance(header.bytes);
      }
      if (is_wanted) return block;
    }
    return std::nullopt;
  }

 private:
  [[noreturn]] void ThrowCut() const {
    throw std::runtime_error(rows_.filename().string() + " is cut short or overwritten");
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

  void Decode(std::string_view bytes, SampleColumns& rows) const {
    if (bytes.empty()) return;
    try {
      ByteReader in{bytes};
      ForEachColumn([&](const std::string& /*dataset*/, auto& values) { in.TakeAll(values); },
                    rows);
    } catch (const std::out_of_range&) {
      ThrowCut();
    }
  }

  fs::path state_;
  fs::path rows_;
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

JournalWriter::JournalWriter(const Journal& journal, const std::string& name)
    : rows_path_(journal.folder() / (name + kRowsExtension)),
      rows_(open(rows_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (rows_ < 0) ThrowUnwritable(rows_path_);
  flock(rows_, LOCK_EX);  // Where there are no locks, writing the log finds a unit done twice.
}

JournalWriter::~JournalWriter() { close(rows_); }

std::string JournalWriter::Encode(const SampleBlock& block) {
  ByteWriter out;
  BlockHeader header{block.part, block.sampler, block.unit, block.samples, 0};
  out.Put(header);
  if (block.rows.size() == 0) return std::move(out.bytes);
  ForEachColumn([&](const std::string& /*dataset*/, const auto& values) { out.PutAll(values); },
                block.rows);
  header.bytes = out.bytes.size() - sizeof header;
  std::memcpy(out.bytes.data(), &header, sizeof header);
  return std::move(out.bytes);
}

void JournalWriter::Append(std::string_view encoded) {
  WriteAll(rows_, encoded, rows_path_);
  bytes_ += encoded.size();
}

void JournalWriter::Checkpoint(std::string_view state) {
  if (fdatasync(rows_) != 0) ThrowUnwritable(rows_path_);
  ByteWriter out;
  out.Put(bytes_);
  out.bytes += state;
  ReplaceFile(fs::path(rows_path_).replace_extension(kStateExtension), out.bytes);
}

}  // namespace nearmiss

#include "base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <functional>

#include "base/sha256.h"
#include "base/supervision.h"
#include "base/text.h"

namespace nearmiss {

namespace {

namespace fs = std::filesystem;

std::string SystemError() { return std::generic_category().message(errno); }

/// Windows takes .STL for .stl, so files that come from there often name the other.
std::string PathRemedy(const fs::path& file) {
  std::error_code error;
  for (fs::directory_iterator entry(file.parent_path() / ".", error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name != file.filename() && Lowercase(name) == Lowercase(file.filename().string())) {
      return fmt::format("the file there is spelt \"{}\"", name);
    }
  }
  return "check the path";
}

void ForEachBlock(const fs::path& file, const Place& named_at,
                  const std::function<void(std::string_view)>& take) {
  const auto fail = [&](const std::string& cause) {
    throw InputError(named_at, fmt::format("cannot read \"{}\": {}; {}", file.string(), cause,
                                           PathRemedy(file)));
  };
  std::error_code error;
  if (!fs::is_regular_file(file, error)) {
    fail(error ? error.message() : "it is not a regular file");
  }
  std::ifstream stream(file, std::ios::binary);
  std::string block(1U << 16U, '\0');
  while (stream) {
    ThrowIfCancelled();
    stream.read(block.data(), std::ssize(block));
    take({block.data(), static_cast<std::size_t>(stream.gcount())});
  }
  if (!stream.eof()) fail(std::generic_category().message(errno));
}

}  // namespace

std::string Sha256(std::string_view bytes) {
  Sha256Stream hash;
  hash.Add(bytes);
  return hash.Finish();
}

std::string Sha256OfFile(const fs::path& file, const Place& named_at) {
  Sha256Stream hash;
  ForEachBlock(file, named_at, [&](std::string_view block) { hash.Add(block); });
  return hash.Finish();
}

void FlushFile(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  // Some file systems cannot flush a folder, and say EINVAL.
  const bool is_flushed = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  const int error = errno;
  close(descriptor);
  errno = error;
  if (!is_flushed) ThrowUnwritable(file);
}

void CommitFile(const fs::path& draft, const fs::path& file) {
  FlushFile(draft);
  fs::rename(draft, file);
  FlushFile(FolderOf(file));
}

std::string ReadFile(const fs::path& file, const Place& named_at) {
  std::string bytes;
  ForEachBlock(file, named_at, [&](std::string_view block) { bytes += block; });
  return bytes;
}

void CheckFileSize(const fs::path& file, std::uintmax_t most_bytes) {
  std::error_code unreadable;
  const std::uintmax_t size = fs::file_size(file, unreadable);
  if (unreadable || size <= most_bytes) return;
  throw InputError({file.string()},
                   fmt::format("the file has {} bytes, and the limit for its kind is {} MiB; check "
                               "that it is the right one, or split it",
                               size, most_bytes >> 20U));
}

void MakeFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK) != 0) {
    throw InputError({folder.string()},
                     fmt::format("cannot write into this folder: {}; choose another --out",
                                 error ? error.message() : SystemError()));
  }
}

void ThrowUnwritable(const fs::path& file) {
  throw std::runtime_error(fmt::format("{}: cannot write the file: {}", file.string(),
                                       std::generic_category().message(errno)));
}

std::string AsFileName(std::string_view name) {
  constexpr std::size_t kLongest = 100;
  std::string plain;
  for (const char c : name.substr(0, kLongest))
    plain += std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' ? c : '_';
  return plain;
}

FolderLock::FolderLock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      is_held_(flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {}

FolderLock::~FolderLock() { close(descriptor_); }

bool HasExtension(const fs::path& file, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, Lowercase(file.extension().string())) > 0;
}

fs::path FolderOf(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

}  // namespace nearmiss

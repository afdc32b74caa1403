#include "model/io/inputs.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/files.h"
#include "model/io/encoding.h"

namespace nearmiss {
namespace {

/// The second pass follows the links behind a ".." that leaves a folder which does not exist.
std::filesystem::path CanonicalPath(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path canonical = std::filesystem::absolute(path.empty() ? "." : path, error);
  for (int pass = 0; pass < 2 && !error; ++pass) {
    canonical = std::filesystem::weakly_canonical(canonical, error);
  }
  return error ? path : canonical;
}

}  // namespace

Inputs::Inputs(std::filesystem::path folder, const FileDrafts& drafts)
    : folder_(std::move(folder)) {
  for (const auto& [file, draft] : drafts) drafts_[CanonicalPath(file)] = draft;
}

std::filesystem::path Inputs::Reachable(const std::filesystem::path& file) const {
  std::error_code absent;
  if (drafts_.empty() || std::ranges::count(file, "..") == 0 ||
      std::filesystem::exists(file, absent)) {
    return file;
  }
  // The file itself may be a link, whose name and neighbours count.
  return (CanonicalPath(file.parent_path()) / file.filename()).lexically_normal();
}

std::filesystem::path Inputs::Source(const std::filesystem::path& file) const {
  if (drafts_.empty()) return file;
  const auto draft = drafts_.find(CanonicalPath(file));
  return draft != drafts_.end() ? draft->second : Reachable(file);
}

bool Inputs::Exists(const std::filesystem::path& file) const {
  std::error_code unreadable;
  return std::filesystem::exists(Source(file), unreadable);
}

std::string Inputs::Read(const std::filesystem::path& file, const Place& named_at,
                         std::uintmax_t most_bytes) {
  CheckFileSize(Source(file), most_bytes);
  Record(file, named_at);
  return ReadFile(Source(file), named_at);
}

std::string Inputs::ReadText(const std::filesystem::path& file, const Place& named_at,
                             std::uintmax_t most_bytes) {
  std::string bytes = Read(file, named_at, most_bytes);
  if (!IsPlainAscii(bytes)) {
    bytes = ToUtf8(bytes, DetectEncoding(bytes, file.string()), {file.string(), 1});
  }
  RequireText(bytes, file.string());
  // Neither toml++ nor yaml-cpp takes a lone CR as the end of a line.
  for (std::size_t at = bytes.find('\r'); at != std::string::npos; at = bytes.find('\r', at + 1)) {
    if (bytes[at + 1] != '\n') bytes[at] = '\n';
  }
  return bytes;
}

void Inputs::Record(const std::filesystem::path& file, const Place& named_at) {
  const std::string path = Relative(file);
  if (std::ranges::count(files_, path, &InputFile::path) == 0) {
    files_.push_back({path, Sha256OfFile(Source(file), named_at)});
  }
}

void Inputs::Assume(Assumption assumption) {
  if (std::ranges::count(assumptions, assumption) == 0)
    assumptions.push_back(std::move(assumption));
}

void Inputs::Warn(const Place& place, Assumption assumption) {
  assumption.text = place.Say(assumption.text);
  if (assumption.about.empty()) assumption.about = {Relative(place.file)};
  if (warned_.insert(assumption.text).second) warnings_.push_back(assumption.text);
  Assume(std::move(assumption));
}

std::string Inputs::Relative(const std::filesystem::path& file) const {
  return CanonicalPath(file).lexically_proximate(CanonicalPath(folder_)).string();
}

}  // namespace nearmiss

#include "model/io/inputs.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/files.h"
#include "base/text.h"

namespace nearmiss {

std::string Inputs::Read(const std::filesystem::path& file, const Place& named_at,
                         std::uintmax_t most_bytes) {
  CheckFileSize(file, most_bytes);
  Record(file, named_at);
  return ReadFile(file, named_at);
}

std::string Inputs::ReadText(const std::filesystem::path& file, const Place& named_at,
                             std::uintmax_t most_bytes) {
  std::string bytes = Read(file, named_at, most_bytes);
  if (HasUtf16Mark(bytes)) bytes = FromUtf16(bytes);
  if (bytes.find('\0') != std::string::npos) {
    throw InputError({file.string()}, "the file is binary or UTF-16; save it as UTF-8 text");
  }
  if (bytes.starts_with("version https://git-lfs")) {
    throw InputError({file.string()}, "this is a Git LFS pointer, not the file; run git lfs pull");
  }
  // Neither toml++ nor yaml-cpp takes a lone CR as the end of a line.
  for (std::size_t at = bytes.find('\r'); at != std::string::npos; at = bytes.find('\r', at + 1)) {
    if (bytes[at + 1] != '\n') bytes[at] = '\n';
  }
  const bool is_ascii = std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; });
  if (is_ascii) return bytes;
  return AsUtf8(WithoutByteOrderMark(bytes));
}

void Inputs::Record(const std::filesystem::path& file, const Place& named_at) {
  const std::string path = Relative(file);
  if (std::ranges::count(files_, path, &InputFile::path) == 0) {
    files_.push_back({path, Sha256OfFile(file, named_at)});
  }
}

void Inputs::Warn(const Place& place, std::string_view message) {
  std::string warning = place.Say(message);
  if (warned_.insert(warning).second) warnings_.push_back(std::move(warning));
}

std::string Inputs::Relative(const std::filesystem::path& file) const {
  std::error_code error;
  const auto relative = std::filesystem::proximate(file, folder_.empty() ? "." : folder_, error);
  return (error ? file : relative).string();
}

}  // namespace nearmiss

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/input_error.h"

namespace nearmiss {

/// @throws InputError at `named_at` if the file cannot be read.
[[nodiscard]] std::string ReadFile(const std::filesystem::path& file, const Place& named_at);

/// @throws InputError if the file has more than `most_bytes`.
void CheckFileSize(const std::filesystem::path& file, std::uintmax_t most_bytes);

/// In hexadecimal. @throws InputError at `named_at` if the file cannot be read.
[[nodiscard]] std::string Sha256OfFile(const std::filesystem::path& file, const Place& named_at);

/// @throws InputError if it cannot be made or written to.
void MakeFolder(const std::filesystem::path& folder);

/// Gives a file its final name, once its contents are on the disk.
void CommitFile(const std::filesystem::path& draft, const std::filesystem::path& file);

/// Throws a std::runtime_error that names the file, with the cause in `errno`.
[[noreturn]] void ThrowUnwritable(const std::filesystem::path& file);

/// A user's name for something, with only the characters that any file name may have.
[[nodiscard]] std::string AsFileName(std::string_view name);

/// Holds a folder against other runs for as long as it lives, if no other holds it. Where the file
/// system has no locks, it always seems to.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  [[nodiscard]] bool is_held() const { return is_held_; }

 private:
  int descriptor_;
  bool is_held_;
};

/// In either case. `extensions` are in lower case, with their dots.
[[nodiscard]] bool HasExtension(const std::filesystem::path& file,
                                std::initializer_list<std::string_view> extensions);

/// "." for a bare name.
[[nodiscard]] std::filesystem::path FolderOf(const std::filesystem::path& file);

/// In hexadecimal.
[[nodiscard]] std::string Sha256(std::string_view bytes);

/// Waits until a file or a folder is on the disk. @throws std::runtime_error if it cannot be.
void FlushFile(const std::filesystem::path& file);

}  // namespace nearmiss

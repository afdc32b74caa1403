#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace nearmiss {

// A folder's .nearmiss-files lists the hash of each file that nearmiss wrote there. A file that it
// does not list, such as a log or a file of an earlier release, is known by its contents.

enum class Owner : std::uint8_t {
  kNobody,  ///< There is no such file.
  kNearmiss,
  kChanged,  ///< nearmiss wrote it, and someone has changed it.
  kUser,
};

[[nodiscard]] Owner OwnerOf(const std::filesystem::path& folder, const std::string& name);

/// Lists these hashes, by name. The earlier ones stay, so a kill before the files are in place does
/// no harm. @throws std::runtime_error if it cannot.
void NoteWritten(const std::filesystem::path& folder,
                 const std::map<std::string, std::string>& hashes);

}  // namespace nearmiss

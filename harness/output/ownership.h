#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace nearmiss {

/// A folder's .nearmiss-files, which lists the hash of each file that nearmiss wrote there. A file
/// that it does not list, such as a log or a file of an earlier release, is known by its contents.
class Ownership {
 public:
  /// Reads the list as it is now, less the files that are gone.
  explicit Ownership(std::filesystem::path folder);

  static constexpr const char* kListFile = ".nearmiss-files";

  /// Why the file may not be replaced. Empty if there is no such file, or if it is ours, and then
  /// its earlier hashes are forgotten.
  [[nodiscard]] std::string Objection(const std::string& name);

  /// The list's text, with these hashes by name. The present ones stay beside them, so a kill
  /// before the new files are in place does no harm.
  [[nodiscard]] std::string ListWith(const std::map<std::string, std::string>& new_hashes);

 private:
  [[nodiscard]] bool HasOurMarks(const std::string& name) const;

  std::filesystem::path folder_;
  std::map<std::string, std::set<std::string>> hashes_;  ///< By printable name.
};

}  // namespace nearmiss

#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "base/files.h"

namespace nearmiss {

/// The files that one command writes into one folder. Every result of nearmiss is written through
/// this. They are drafted in a hidden folder, and go into place only on Commit, so a refusal or a
/// crash before that leaves the earlier ones.
///
/// It replaces only files that nearmiss wrote and nobody has changed, and never an input. Where
/// another is in the way, Reserve and Commit throw InputError. A failure to write throws
/// std::runtime_error.
class Output {
 public:
  /// It writes nothing yet, and `folder` need not exist.
  Output(std::filesystem::path folder, std::vector<std::filesystem::path> inputs);
  /// Removes the drafts that are left.
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  /// For the one file that a user has named. It may replace any file there, if it is no input.
  static void WriteNamed(const std::filesystem::path& file,
                         std::vector<std::filesystem::path> inputs,
                         const std::function<void(std::ostream&)>& write);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  // Each name is a path within the folder.

  [[nodiscard]] bool IsInput(const std::string& name) const;
  /// Whether Commit would take the name.
  [[nodiscard]] bool IsFree(const std::string& name) const;
  /// Refuses these names now, and not after the work, if Commit would. It makes the folder.
  void Reserve(const std::vector<std::string>& names) const;

  void Write(const std::string& name, std::string_view text);
  /// Where to write a log, which is too large to be given as text.
  [[nodiscard]] std::filesystem::path Draft(const std::string& name);
  /// An earlier result of this name must not pass for part of the new one. Unless it is written
  /// again, Commit removes it if it could have replaced it. Returns whether there is such a
  /// file.
  bool Retire(const std::string& name);

  /// Each draft, by its final path.
  [[nodiscard]] std::map<std::filesystem::path, std::filesystem::path> Drafts() const;

  /// Puts the files in place, in the order in which they were written.
  void Commit();

 private:
  std::filesystem::path Stream(const std::string& name,
                               const std::function<void(std::ostream&)>& write);

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> inputs_;
  std::filesystem::path drafts_;  ///< Empty until the first.
  std::optional<FolderLock> drafts_lock_;
  std::vector<std::string> names_;
  std::map<std::string, std::string> hashes_;
  std::set<std::string> retired_;
};

/// A campaign's input files, from its record or itself: `inputs` have paths relative to `file`.
template <class Inputs>
[[nodiscard]] std::vector<std::filesystem::path> InputPaths(const std::filesystem::path& file,
                                                            const Inputs& inputs) {
  std::vector<std::filesystem::path> paths = {file};
  for (const auto& input : inputs) paths.push_back(file.parent_path() / input.path);
  return paths;
}

}  // namespace nearmiss

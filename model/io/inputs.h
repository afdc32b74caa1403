#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "base/input_error.h"
#include "model/cell/shape.h"
#include "model/io/limits.h"
#include "model/settings/assumption.h"
#include "model/settings/tied_joint.h"

namespace nearmiss {

/// Metres: how far the triangles of a CAD surface may lie from it, unless the campaign says.
constexpr double kDefaultCadTolerance = 1e-4;

class MemoryEstimate;

/// From a file's final path to the draft that holds its bytes for now.
using FileDrafts = std::map<std::filesystem::path, std::filesystem::path>;

struct InputFile {
  std::string path;  ///< Relative to the campaign file's folder.
  std::string sha256;
};

/// Every file of a campaign is read through this. It keeps their hashes, and the assumptions
/// under which they were read. A reader cannot warn without saying what it assumes.
class Inputs {
 public:
  /// Files are listed relative to `folder`, the campaign file's.
  /// A file in `drafts` is read from its draft, as if it stood at its final path.
  explicit Inputs(std::filesystem::path folder, const FileDrafts& drafts = {});

  /// @throws InputError at `named_at` if the file cannot be read.
  [[nodiscard]] std::string Read(const std::filesystem::path& file, const Place& named_at,
                                 std::uintmax_t most_bytes = kLargestMeshFile);

  /// As Read, for text. It comes as UTF-8, less its byte order mark.
  [[nodiscard]] std::string ReadText(const std::filesystem::path& file, const Place& named_at,
                                     std::uintmax_t most_bytes = kLargestTextFile);

  /// Hashes a file that someone else reads.
  void Record(const std::filesystem::path& file, const Place& named_at);

  /// Repeats are dropped, since identical arms read the same files.
  void Assume(Assumption assumption);
  /// The same, for one that the user should hear of at once. Its text gets the place, and
  /// it is about the file if about nothing else.
  void Warn(const Place& place, Assumption assumption);

  /// The same path, spelt so that it does not pass through a draft's folder that is yet to be made.
  [[nodiscard]] std::filesystem::path Reachable(const std::filesystem::path& file) const;
  /// Where the file's bytes are now.
  [[nodiscard]] std::filesystem::path Source(const std::filesystem::path& file) const;
  [[nodiscard]] bool Exists(const std::filesystem::path& file) const;

  [[nodiscard]] std::string Relative(const std::filesystem::path& file) const;
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::vector<InputFile>& files() const { return files_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  Assumptions assumptions;             ///< Of the part that is being read.
  std::vector<TiedJoint> tied_joints;  ///< Likewise, for the readers of its tables.
  /// Those that were read so far, by file, scale and CAD tolerance.
  std::map<std::tuple<std::string, double, double, double, double>, std::pair<Mesh, Assumptions>>
      meshes;
  /// Of the campaign that is being read; null if these files are no campaign's.
  MemoryEstimate* memory = nullptr;

 private:
  std::filesystem::path folder_;
  FileDrafts drafts_;
  std::vector<InputFile> files_;
  std::vector<std::string> warnings_;
  std::set<std::string> warned_;
};

}  // namespace nearmiss

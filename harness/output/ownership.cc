#include "harness/output/ownership.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <set>

#include "base/files.h"
#include "base/quoting.h"
#include "base/text.h"

namespace nearmiss {

namespace {

namespace fs = std::filesystem;

constexpr const char* kListFile = ".nearmiss-files";
// Bytes. Every mark lies within this many of its file's start.
constexpr std::size_t kMarkedLength = 1U << 20U;

/// What every release has written into the files that fit a pattern.
struct Mark {
  const char* pattern;
  const char* start;
  const char* within;
};

constexpr std::array<Mark, 16> kMarks = {{
    {"*.h5", "\x89HDF", "nearmiss"},
    {"summary.json", "{\n  \"accepted\": ", "\"worst_case_assessed\""},
    {"report.md", "## ", "The full evidence is in report.html."},
    {"junit.xml", "<?xml", ".requirements\" name=\"verdict\">"},
    {"report*.html", "<!DOCTYPE html>", " · nearmiss</title>"},
    {"proof*.html", "<!DOCTYPE html>", " · nearmiss</title>"},
    {"proof.json", "{\n  \"proven\": ", "\"checker_rounding\""},
    {"fit.json", "{\n  \"proven\": ", "\"within_tolerance\""},
    {"compare.html", "<!DOCTYPE html>", ": comparison with the baseline</title>"},
    {"compare.json", "{\n  \"regression\": ", "\"baseline_accepted\""},
    {"compare.md", "# ", "\n## The baseline and the candidate\n"},
    {"campaign.toml", "# The campaign, with the model and the exclusions that nearmiss fit", ""},
    {"*.urdf", "<", "<!-- The collision elements were written by nearmiss fit."},
    {"*.srdf", "<", "<!-- Written by nearmiss fit."},
    {"*.yml", "# Written by nearmiss fit.", ""},
    {"*.xrdf", "# Written by nearmiss fit.", ""},
}};

std::string Head(const fs::path& file, std::size_t size = kMarkedLength) {
  std::string head(size, '\0');
  std::ifstream stream(file, std::ios::binary);
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  return head;
}

/// Every hash that the file has had. Each line is one, two spaces, and a name.
std::set<std::string> ListedHashes(const fs::path& folder, const std::string& name) {
  std::set<std::string> hashes;
  std::ifstream list(folder / kListFile);
  const std::string listed = Printable(name);
  for (std::string line; std::getline(list, line);) {
    const std::size_t gap = line.find("  ");
    if (gap != std::string::npos && line.substr(gap + 2) == listed)
      hashes.insert(line.substr(0, gap));
  }
  return hashes;
}

bool HasOurMarks(const fs::path& folder, const std::string& name) {
  // Hulls and witnesses have no mark, and go with the unlisted file that an earlier release wrote
  // beside them.
  const auto unlisted_holds = [&](const std::string& other, const std::string& text) {
    return ListedHashes(folder, other).empty() && HasOurMarks(folder, other) &&
           Head(folder / other, fs::file_size(folder / other)).find(text) != std::string::npos;
  };
  if (name == "proof-witnesses.csv") return unlisted_holds("proof.json", "\"status\": \"refuted\"");
  if (MatchesWildcard("meshes/*.obj", name)) {
    return std::ranges::any_of(fs::directory_iterator(folder), [&](const fs::path& other) {
      return other.extension() == ".urdf" &&
             unlisted_holds(other.filename(), "filename=\"" + name + "\"");
    });
  }
  const std::string head = Head(folder / name);
  return std::ranges::any_of(kMarks, [&](const Mark& mark) {
    return MatchesWildcard(mark.pattern, name) && head.starts_with(mark.start) &&
           head.find(mark.within) != std::string::npos;
  });
}

}  // namespace

Owner OwnerOf(const fs::path& folder, const std::string& name) {
  std::error_code absent;
  const fs::file_status status = fs::symlink_status(folder / name, absent);
  if (!fs::exists(status)) return Owner::kNobody;
  if (!fs::is_regular_file(status)) return Owner::kUser;
  const std::set<std::string> hashes = ListedHashes(folder, name);
  if (hashes.empty()) return HasOurMarks(folder, name) ? Owner::kNearmiss : Owner::kUser;
  return hashes.contains(Sha256(Head(folder / name, fs::file_size(folder / name))))
             ? Owner::kNearmiss
             : Owner::kChanged;
}

void NoteWritten(const fs::path& folder, const std::map<std::string, std::string>& hashes) {
  std::string lines;
  for (const auto& [name, hash] : hashes) {
    if (!ListedHashes(folder, name).contains(hash)) lines += hash + "  " + Printable(name) + "\n";
  }
  if (lines.empty()) return;
  std::ofstream stream(folder / kListFile, std::ios::app);
  stream << "\n" + lines;  // A kill may have cut the last line short.
  stream.close();
  if (!stream) ThrowUnwritable(folder / kListFile);
  FlushFile(folder / kListFile);
}

}  // namespace nearmiss

#include "harness/output/ownership.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>

#include "base/files.h"
#include "base/quoting.h"
#include "base/text.h"

namespace nearmiss {

namespace {

namespace fs = std::filesystem;

// Bytes. Every mark lies within this many of its file's start.
constexpr std::size_t kMarkedLength = 1U << 20U;

/// What every release has written into the files that fit a pattern.
struct Mark {
  const char* pattern;
  const char* start;
  const char* within;
};

constexpr std::array<Mark, 17> kMarks = {{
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
    {"*.xml", "<mujoco", "<!-- Written by nearmiss fit."},
    {"*.yml", "# Written by nearmiss fit.", ""},
    {"*.xrdf", "# Written by nearmiss fit.", ""},
}};

/// Not ReadFile, which gives up after a stop, when the results are still to be written.
std::string Head(const fs::path& file, std::uintmax_t most_bytes = UINTMAX_MAX) {
  std::string head(std::min(fs::file_size(file), most_bytes), '\0');
  std::ifstream stream(file, std::ios::binary);
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  return head;
}

}  // namespace

Ownership::Ownership(fs::path folder) : folder_(std::move(folder)) {
  std::ifstream list(folder_ / kListFile);
  std::error_code absent;
  for (std::string line; std::getline(list, line);) {
    const std::size_t gap = line.find("  ");  // Between a hash and a name.
    if (gap == std::string::npos) continue;
    const std::string name = line.substr(gap + 2);
    // A name with an escape is not spelt as on the disk.
    if (fs::exists(folder_ / name, absent) || name.find('\\') != std::string::npos)
      hashes_[name].insert(line.substr(0, gap));
  }
}

std::string Ownership::Objection(const std::string& name) {
  constexpr const char* kNotOurs = "nearmiss did not write this";
  std::error_code absent;
  const fs::file_status status = fs::symlink_status(folder_ / name, absent);
  if (!fs::is_regular_file(status)) return fs::exists(status) ? kNotOurs : "";
  const auto listed = hashes_.find(Printable(name));
  if (listed == hashes_.end()) return HasOurMarks(name) ? "" : kNotOurs;
  const std::string hash = Sha256(Head(folder_ / name));
  if (!listed->second.contains(hash)) return "this has been changed since nearmiss wrote it";
  listed->second = {hash};
  return "";
}

std::string Ownership::ListWith(const std::map<std::string, std::string>& new_hashes) {
  for (const auto& [name, hash] : new_hashes) hashes_[Printable(name)].insert(hash);
  std::string lines;
  for (const auto& [name, hashes] : hashes_) {
    for (const std::string& hash : hashes)
      lines.append(hash).append("  ").append(name).append("\n");
  }
  return lines;
}

bool Ownership::HasOurMarks(const std::string& name) const {
  if (std::error_code absent; !fs::is_regular_file(folder_ / name, absent)) return false;
  // Hulls and witnesses have no mark, and go with the unlisted file that an earlier release wrote
  // beside them.
  const auto unlisted_holds = [&](const std::string& other, const std::string& text) {
    return !hashes_.contains(Printable(other)) && HasOurMarks(other) &&
           Head(folder_ / other).find(text) != std::string::npos;
  };
  if (name == "proof-witnesses.csv") return unlisted_holds("proof.json", "\"status\": \"refuted\"");
  if (MatchesWildcard("meshes/*.obj", name)) {
    return std::ranges::any_of(fs::directory_iterator(folder_), [&](const fs::path& other) {
      return other.extension() == ".urdf" &&
             unlisted_holds(other.filename(), "filename=\"" + name + "\"");
    });
  }
  const std::string head = Head(folder_ / name, kMarkedLength);
  return std::ranges::any_of(kMarks, [&](const Mark& mark) {
    return MatchesWildcard(mark.pattern, name) && head.starts_with(mark.start) &&
           head.find(mark.within) != std::string::npos;
  });
}

}  // namespace nearmiss

#include "model/io/campaign/path_sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "model/io/yaml.h"

namespace nearmiss {
namespace {

bool IsFolder(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::is_directory(path, absent);
}

/// By name. Whatever could be a motion is kept, so that it is judged or refused.
std::vector<std::filesystem::path> ListFolder(const Setting& key,
                                              const std::filesystem::path& folder) {
  std::error_code error;
  const std::set<std::filesystem::path> all(std::filesystem::directory_iterator(folder, error), {});
  std::vector<std::filesystem::path> kept;
  std::vector<std::string> others;
  for (const std::filesystem::path& entry : all) {
    if (entry.filename().string().starts_with('.') ||
        HasExtension(entry, {".md", ".pdf", ".png", ".jpg", ".svg", ".toml"})) {
      others.push_back(key.inputs().Relative(entry));
    } else {
      kept.push_back(entry);
    }
  }
  if (kept.empty()) {
    key.Fail(fmt::format("leads to the folder {}, which {}", folder.string(),
                         error ? "cannot be read" : "has no trajectory; add one"));
  }
  if (!others.empty()) {
    key.Assume(Checked("unused-file", others,
                       fmt::format("has files that are no trajectories, and are left out: {}",
                                   fmt::join(others, ", "))));
  }
  return kept;
}

/// A folder within it is one motion in several files. So is one whose files all have robots' names.
std::vector<MotionSources> MotionsOfFolder(const Setting& key, const Cell& cell) {
  const auto is_of_robot = [&](const std::filesystem::path& file) {
    return !IsFolder(file) && std::ranges::count(cell.robots, file.stem().string()) > 0;
  };
  std::vector<std::filesystem::path> entries = ListFolder(key, key.Path());
  if (std::ranges::all_of(entries, is_of_robot)) entries = {key.Path()};
  std::vector<MotionSources> motions;
  for (const std::filesystem::path& entry : entries) {
    MotionSources& motion = motions.emplace_back(MotionSources{key.inputs().Relative(entry), {}});
    for (const auto& file : IsFolder(entry) ? ListFolder(key, entry) : std::vector{entry}) {
      motion.sources.push_back(
          {key, file, file != entry && is_of_robot(file) ? file.stem().string() : ""});
    }
  }
  return motions;
}

PathSource ReadSource(const Setting& entry, std::string robot) {
  if (!entry.IsTable()) return {entry, entry.Path(), std::move(robot)};
  entry.AllowOnly({"file", "delay"});
  PathSource source{entry.Require("file"), entry.Require("file").Path(), std::move(robot)};
  if (const auto delay = entry.Find("delay"))
    source.delay = delay->Quantity(Dimension::kTime, Sign::kAny);
  return source;
}

}  // namespace

MessageTable PathSource::Open() const {
  Inputs& inputs = named_by.inputs();
  if (file.empty()) return ReadColumns(named_by);
  if (HasExtension(file, {".yaml", ".yml", ".json"})) {
    Node message = ReadYaml(file, named_by.place(), inputs);
    return ReadRosTrajectory(Setting(message, "", inputs));
  }
  inputs.Record(file, named_by.place());
  return {CsvSource::Open(inputs.Source(file))};
}

std::vector<MotionSources> ListMotions(const Setting& table, const Cell& cell) {
  if (const std::optional<Setting> columns = table.Find("columns")) {
    if (table.Find("file")) columns->Fail("stands in place of `file`; keep one");
    return {{"columns", {{*columns}}}};
  }
  const Setting key = table.Require("file");
  if (key.IsText() && IsFolder(key.Path())) return MotionsOfFolder(key, cell);
  if (key.IsTable()) key.AllowOnly(cell.robots);
  std::vector<PathSource> sources;
  for (const Setting& entry : key.IsTable() ? key.Entries() : key.OneOrMany()) {
    sources.push_back(ReadSource(entry, key.IsTable() ? entry.key() : ""));
  }
  if (sources.empty()) key.Expected("at least one file");
  return {{table.inputs().Relative(sources.front().file), sources}};
}

}  // namespace nearmiss

#include "harness/load/robot_campaign.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/quoting.h"
#include "base/transformed.h"
#include "model/io/node.h"
#include "model/io/other_formats.h"
#include "model/io/robot/related_files.h"

namespace nearmiss {

namespace fs = std::filesystem;

std::string PathFrom(const fs::path& folder, const fs::path& file) {
  // The file itself may be a link, as in a ROS install space, and related files are sought beside
  // the link.
  const fs::path parent = fs::absolute(file).parent_path();
  return (fs::path(Inputs(fs::absolute(folder / ".")).Relative(parent)) / file.filename())
      .lexically_normal()
      .string();
}

std::string RobotFileKey(const RobotArguments& files) {
  return IsMjcfFile(files.urdf, Inputs({})) ? "mjcf" : "urdf";
}

std::string XacroArgumentsLine(const RobotArguments& files) {
  std::map<std::string, std::string> values;  // As in xacro, the last of one name counts.
  for (const std::string& word : files.xacro_arguments) {
    const std::size_t split = word.find(":=");
    if (split == 0 || split == std::string::npos) {
      throw InputError({files.urdf.string()},
                       fmt::format("\"{}\" is no xacro argument; write NAME:=VALUE", word));
    }
    values[word.substr(0, split)] = word.substr(split + 2);
  }
  if (values.empty()) return "";
  const std::string entries = JoinedWith(", ", values, [](const auto& entry) {
    const auto& [name, value] = entry;
    const bool is_bare = std::ranges::all_of(
        name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
    return (is_bare ? name : TomlQuoted(name)) + " = " + TomlQuoted(value);
  });
  return fmt::format("xacro_args = {{ {} }}\n", entries);
}

CampaignParts ReadRobotCampaign(const RobotArguments& files, const CampaignChanges& changes) {
  const auto line = [](const char* key, const std::string& value) {
    return fmt::format("{} = {}\n", key, ToToml({Node::Kind::kScalar, value}));
  };
  const std::string name = RobotNameOf(files.urdf);
  std::string text = line("name", name) + "[[robot]]\n" + line("name", name);
  const std::string robot_key = RobotFileKey(files);
  for (const auto& [key, file] : {std::pair(robot_key.c_str(), std::optional(files.urdf)),
                                  std::pair("srdf", files.srdf), std::pair("model", files.model)}) {
    if (!file) continue;
    if (std::error_code error; !fs::is_regular_file(*file, error)) {
      throw InputError({file->string()}, "there is no such file; check the path");
    }
    text += line(key, PathFrom(files.urdf.parent_path(), *file));
  }
  if (files.geometry) text += line("geometry", *files.geometry);
  text += XacroArgumentsLine(files);
  for (const FirstSampler& sampler : kFirstSamplers) {
    text += fmt::format("[[sampler]]\n{}count = {}\n", line("kind", sampler.kind), sampler.count);
  }
  CampaignParts parts = ReadResolvedCampaign(text, "the default campaign", files.urdf, changes);
  if (parts.front().cell.bodies.empty()) {
    throw InputError({files.urdf.string()},
                     files.geometry == "visual"
                         ? "no link has visual geometry; try --geometry collision"
                         : "no link has collision geometry; try --geometry visual");
  }
  return parts;
}

}  // namespace nearmiss

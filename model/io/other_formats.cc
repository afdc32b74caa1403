#include "model/io/other_formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/text.h"
#include "model/io/encoding.h"

namespace nearmiss {
namespace {

struct OtherFormat {
  std::string_view name;
  std::string_view remedy;
  // Each is a list of words.
  std::string_view extensions;
  std::string_view xml_roots = {};
  std::string_view starts = {};
};

constexpr std::string_view kConvert = "nearmiss does not read that format, so convert it to URDF";
constexpr std::string_view kCheck = "check that it is the right file";

constexpr OtherFormat kUrdfFormat = {"a URDF or SRDF file",
                                     "end a robot's name in .urdf, and give an SRDF with --srdf",
                                     ".urdf .srdf", "robot"};
constexpr OtherFormat kMjcfFormat = {
    "an MJCF file", "end its name in .xml, and in a campaign give it as `mjcf` or `model`", ".mjcf",
    "mujoco"};
constexpr OtherFormat kTomlFormat = {"a TOML file",
                                     "give it as the campaign, or as `dh` or `model`", ".toml"};
constexpr OtherFormat kYamlFormat = {
    "a YAML file", "a campaign is written in TOML, and a file of spheres is given with --model",
    ".yml .yaml .xrdf", "", "%YAML ---"};
constexpr OtherFormat kXmlFormat = {"an XML file of another kind", kCheck, ""};

constexpr std::array kOtherFormats = {
    OtherFormat{"an SDFormat file", kConvert, ".sdf .world", "sdf gazebo"},
    kMjcfFormat,
    OtherFormat{"a part of an MJCF file", "give the file that includes it", "", "mujocoinclude"},
    OtherFormat{"a compiled MuJoCo model", "give the MJCF file that it came from", ".mjb"},
    OtherFormat{"a USD file", kConvert, ".usd .usda .usdc .usdz", "", "#usda PXR-USDC"},
    OtherFormat{"a mesh", "name it in a URDF, or as an obstacle's `mesh`",
                ".stl .obj .dae .gltf .glb .step .stp", "COLLADA", "glTF ISO-10303-21"},
    OtherFormat{"a mesh or CAD file in a format that nearmiss does not read",
                "convert it to STL or STEP, and name that in a URDF or as an obstacle's `mesh`",
                ".ply .fbx .3ds .3mf .blend .iges .igs .wrl .sldprt .sldasm"},
    OtherFormat{"a log (HDF5)", "give it to nearmiss report, replay or compare", ".h5 .hdf5", "",
                "\x89HDF"},
    OtherFormat{"a ROS bag", "export its joint values as CSV, and name that in a campaign",
                ".bag .mcap .db3", "", "#ROSBAG \x89MCAP"},
    OtherFormat{"a ROS launch file", "give the URDF that it loads", ".launch", "launch"},
    OtherFormat{"a MoveIt scene", "name it as an obstacle's `scene`", ".scene"},
    OtherFormat{"a table", "name it, as CSV, in a campaign's `list` sampler",
                ".csv .tsv .xlsx .ods"},
    OtherFormat{"a JSON file", "nearmiss reads neither campaigns nor robots from JSON", ".json", "",
                "{"},
    OtherFormat{"an HTML page", "if it was downloaded, fetch the raw file", ".html .htm", "html"},
    kYamlFormat,
    kUrdfFormat,
    kTomlFormat};

/// Empty if the text is not XML.
std::string_view RootTagOf(std::string_view text) {
  for (text = Trim(text); text.starts_with("<?") || text.starts_with("<!"); text = Trim(text)) {
    const std::string_view end = text.starts_with("<!--") ? "-->" : ">";
    const std::size_t at = text.find(end);
    if (at == std::string_view::npos) return {};
    text.remove_prefix(at + end.size());
  }
  return text.starts_with('<') ? text.substr(1, text.find_first_of(" \t\r\n/>") - 1) : "";
}

/// A first line such as `robot:`, and no line that assigns as TOML does.
bool LooksLikeYaml(std::string_view text) {
  if (text.find('=') != std::string_view::npos) return false;
  while (!text.empty()) {
    std::string_view line = TakeLine(text);
    const std::string_view word = TakeWord(line);
    if (!word.empty() && !word.starts_with('#')) return word.ends_with(':');
  }
  return false;
}

/// The contents count for more than the name.
const OtherFormat* RecogniseFormat(std::string_view start, const std::string& extension) {
  const std::string_view root = RootTagOf(start);
  for (const OtherFormat& format : kOtherFormats) {
    if (std::ranges::count(SplitWords(format.xml_roots), root) > 0 ||
        std::ranges::any_of(SplitWords(format.starts),
                            [&](std::string_view s) { return Trim(start).starts_with(s); })) {
      return &format;
    }
  }
  if (LooksLikeYaml(start)) return &kYamlFormat;
  for (const OtherFormat& format : kOtherFormats) {
    if (std::ranges::count(SplitWords(format.extensions), extension) > 0) {
      return &format;
    }
  }
  return root.empty() ? nullptr : &kXmlFormat;
}

const OtherFormat* FormatOfFile(const std::filesystem::path& file, const Inputs& inputs) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(inputs.Source(file), error)) return nullptr;
  std::ifstream stream(inputs.Source(file), std::ios::binary);
  std::string start(1U << 16U, '\0');
  stream.read(start.data(), std::ssize(start));
  start.resize(stream.gcount());
  if (start.empty()) return nullptr;
  return RecogniseFormat(WithAsciiSyntax(std::move(start), file.string()),
                         Lowercase(file.extension().string()));
}

}  // namespace

void RefuseOtherFormat(const std::filesystem::path& file, WantedFile wanted, const Inputs& inputs) {
  const OtherFormat* format = FormatOfFile(file, inputs);
  const bool is_toml = wanted == WantedFile::kToml;
  const OtherFormat& own = is_toml                       ? kTomlFormat
                           : wanted == WantedFile::kMjcf ? kMjcfFormat
                                                         : kUrdfFormat;
  if (format == nullptr || format->name == own.name || (!is_toml && format == &kXmlFormat)) return;
  const bool is_misfiled = wanted == WantedFile::kMjcf && format->name == kUrdfFormat.name;
  throw InputError({file.string()},
                   fmt::format("this is {}, not {}; {}", format->name,
                               is_toml ? "a campaign or other TOML file" : own.name,
                               is_misfiled ? "give it as `urdf` or `srdf`" : format->remedy));
}

bool IsMjcfFile(const std::filesystem::path& file, const Inputs& inputs) {
  const OtherFormat* format = FormatOfFile(file, inputs);
  return format != nullptr && format->name == kMjcfFormat.name;
}

void RefusePastedText(std::string_view text, const Place& place) {
  constexpr std::array<std::array<const char*, 2>, 3> kSigns = {{
      {"```", "a Markdown code fence; remove it"},
      {"\u00A0", "a no-break space, as in text copied from a web page; type a plain space"},
      {"\u201C", "a curly quote, as from a word processor; type a straight one"},
  }};
  for (std::int64_t number = 1; number <= place.line; ++number) {
    const std::string_view line = TakeLine(text);
    for (const auto& [sign, what] : kSigns) {
      if (number + 1 >= place.line && line.find(sign) < line.find('#'))
        throw InputError({place.file, number}, fmt::format("this line has {}", what));
    }
  }
}

}  // namespace nearmiss

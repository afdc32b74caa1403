#include "model/io/robot/related_files.h"

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/named.h"
#include "base/stable_sort.h"
#include "base/text.h"
#include "model/io/robot/packages.h"
#include "model/io/robot/sphere_files.h"
#include "model/io/robot/urdf.h"
#include "model/io/robot/urdf_extensions.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

// A MoveIt configuration is a sibling of the package, whose URDF may lie a few folders down.
constexpr int kLevelsUp = 4;
constexpr int kLevelsUpForModels = 1;
constexpr int kLevelsDown = 3;

std::vector<fs::path> FilesBelow(const fs::path& root, const std::vector<std::string>& endings) {
  std::vector<fs::path> files;
  for (const fs::path& folder : FoldersBelow(root, kLevelsDown)) {
    const auto first = std::ssize(files);
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      const std::string name = Lowercase(entry->path().filename().string());
      if (std::ranges::any_of(endings,
                              [&](const std::string& end) { return name.ends_with(end); })) {
        files.push_back(entry->path().lexically_normal());
      }
    }
    std::sort(files.begin() + first, files.end());
  }
  return files;
}

/// The names of the links that have such an element, with a shape for which `counts` holds.
std::set<std::string> LinksWith(const XmlElement& top, std::string_view element,
                                bool (*counts)(const std::string& shape)) {
  std::set<std::string> links;
  for (const XmlElement* link : top.All("link")) {
    for (const XmlElement* shape_element : link->All(element)) {
      for (const XmlElement* geometry : shape_element->All("geometry")) {
        if (!geometry->children.empty() && counts(geometry->children.front().tag)) {
          links.insert(link->Text("name"));
        }
      }
    }
  }
  return links;
}

bool IsMeshTag(const std::string& tag) { return tag == "mesh"; }
bool IsPrimitiveTag(const std::string& tag) { return tag != "mesh"; }

class RelatedFileSearch {
 public:
  RelatedFileSearch(const fs::path& urdf, const std::vector<std::string>& xacro_arguments)
      : urdf_(urdf),
        top_(ReadRobotXml(urdf, {"nearmiss"}, inputs_, xacro_arguments)),
        robot_(ReadUrdf({urdf, {"nearmiss"}, "", {}, xacro_arguments}, inputs_)) {}

  RelatedFiles Run() {
    const std::size_t fine = LinksWith(top_, "collision", IsMeshTag).size();
    const std::size_t coarse = LinksWith(top_, "collision", IsPrimitiveTag).size();
    const std::size_t drawn = LinksWith(top_, "visual", IsMeshTag).size();
    const bool is_simplified = drawn > 0 && coarse > fine && !HasSelfCollisionLinks(robot_);
    RelatedFiles found;
    found.truth_is_visual = is_simplified || 2 * (fine + coarse) <= drawn;
    if (found.truth_is_visual && fine + coarse > 0) found.models.push_back(urdf_);
    const std::vector<fs::path> models = Nearest(
        {".urdf", ".yml", ".yaml", ".xrdf"}, kLevelsUpForModels, &RelatedFileSearch::ScoreModel);
    found.models.insert(found.models.end(), models.begin(), models.end());
    found.srdfs = Nearest({".srdf"}, kLevelsUp, &RelatedFileSearch::ScoreOwnSrdf);
    if (found.srdfs.empty()) found.foreign_srdfs = std::move(foreign_srdfs_);
    return found;
  }

 private:
  using Score = std::size_t (RelatedFileSearch::*)(const fs::path&, bool is_beside);

  /// The files that score above 0, best first, from the nearest level that has any.
  std::vector<fs::path> Nearest(const std::vector<std::string>& endings, int levels, Score score) {
    std::vector<std::pair<std::size_t, fs::path>> scored;
    fs::path root = fs::weakly_canonical(fs::absolute(urdf_).parent_path());
    for (int level = 0; level <= levels && scored.empty() && root.has_relative_path(); ++level) {
      for (const fs::path& file : FilesBelow(root, endings)) {
        std::error_code unreadable;
        if (fs::equivalent(file, urdf_, unreadable)) continue;
        try {
          const std::size_t points = (this->*score)(file, level == 0);
          if (points > 0)
            scored.emplace_back(points, fs::proximate(file.parent_path()) / file.filename());
        } catch (const InputError&) {
          continue;  // Most YAML files are not models.
        }
      }
      root = root.parent_path();
    }
    StableSort(scored, std::greater(), &decltype(scored)::value_type::first);
    return Transformed(scored, [](const auto& entry) { return entry.second.lexically_normal(); });
  }

  /// How many of the names are the robot's links; 0 unless most are. Robots of one maker share many
  /// names, so a file from another folder must fit better.
  [[nodiscard]] std::size_t Fit(const std::set<std::string>& names, bool is_likely) const {
    const std::size_t known = std::ranges::count_if(
        names, [&](const std::string& name) { return IndexOf(robot_.links, name) != kNone; });
    return (is_likely ? 2 * known > names.size() : known == names.size()) ? known : 0;
  }

  [[nodiscard]] bool HasSameName(const XmlElement& other) const {
    return top_.Find("name") != nullptr && other.Find("name") != nullptr &&
           top_.Text("name") == other.Text("name");
  }

  std::size_t ScoreSrdf(const fs::path& file, bool is_beside) {
    const XmlElement srdf = ReadRobotXml(file, {}, inputs_);
    std::set<std::string> names;
    for (const XmlElement* entry : srdf.All("disable_collisions")) {
      names.insert({entry->Text("link1"), entry->Text("link2")});
    }
    const bool is_namesake = HasSameName(srdf) || RobotNameOf(file) == RobotNameOf(urdf_);
    if (names.empty()) return is_namesake && is_beside ? 1 : 0;
    return Fit(names, is_beside || is_namesake) * (is_namesake ? 2 : 1);
  }

  /// One maker's robots share their links' names, and what never collides on one may on another.
  bool IsOwnSrdf(const fs::path& file, bool is_beside) {
    const XmlElement srdf = ReadRobotXml(file, {}, inputs_);
    const bool has_same_stem = RobotNameOf(file) == RobotNameOf(urdf_);
    if (is_beside && has_same_stem) return true;
    if (srdf.Find("name") == nullptr) return has_same_stem;
    if (!HasSameName(srdf)) return false;
    if (has_same_stem || RobotNameOf(file) == srdf.Text("name")) return true;
    // Exporters call every robot "robot", and then only the files' names tell them apart.
    const auto is_owner = [&](const fs::path& other) {
      return RobotNameOf(other) == RobotNameOf(file);
    };
    if (!urdfs_near_) urdfs_near_ = UrdfsNear();
    return std::ranges::none_of(*urdfs_near_, is_owner);
  }

  /// As far as the packages beside the robot's.
  [[nodiscard]] std::vector<fs::path> UrdfsNear() const {
    const fs::path folder = fs::weakly_canonical(fs::absolute(urdf_).parent_path());
    std::vector<fs::path> files = FilesBelow(folder, {".urdf", ".urdf.xacro"});
    std::ranges::move(FilesBelow(folder.parent_path().parent_path(), {".urdf", ".urdf.xacro"}),
                      std::back_inserter(files));
    return files;
  }

  std::size_t ScoreOwnSrdf(const fs::path& file, bool is_beside) {
    const std::size_t points = ScoreSrdf(file, is_beside);
    if (points == 0 || IsOwnSrdf(file, is_beside)) return points;
    const fs::path shown = (fs::proximate(file.parent_path()) / file.filename()).lexically_normal();
    if (std::ranges::count(foreign_srdfs_, shown) == 0) foreign_srdfs_.push_back(shown);
    return 0;
  }

  std::size_t ScoreModel(const fs::path& file, bool is_beside) {
    if (Lowercase(file.extension().string()) == ".urdf") {
      const XmlElement other = ReadRobotXml(file, {}, inputs_);
      const std::set<std::string> coarse = LinksWith(other, "collision", IsPrimitiveTag);
      if (coarse.size() <= LinksWith(other, "collision", IsMeshTag).size()) return 0;
      return is_beside || HasSameName(other) ? Fit(coarse, is_beside) : 0;
    }
    Node table;
    table.children.push_back({Node::Kind::kScalar, file.string(), "model"});
    const ModelDescription model = ReadSphereFile(Setting(table, "", inputs_), robot_);
    std::set<std::string> names;
    for (const auto* links : {&model.tree.links, &model.unplaced_links}) {
      for (const LinkDescription& link : *links) {
        if (!link.shapes.empty()) names.insert(link.name);
      }
    }
    return Fit(names, is_beside);
  }

  Inputs inputs_{fs::path()};
  fs::path urdf_;
  XmlElement top_;
  RobotDescription robot_;
  std::optional<std::vector<fs::path>> urdfs_near_;
  std::vector<fs::path> foreign_srdfs_;
};

}  // namespace

RelatedFiles FindRelatedFiles(const fs::path& urdf,
                              const std::vector<std::string>& xacro_arguments) {
  return RelatedFileSearch(urdf, xacro_arguments).Run();
}

std::string RobotNameOf(const fs::path& urdf) {
  std::string name = urdf.filename().string();
  name.erase(std::min(name.size(), name.find('.')));
  std::ranges::replace(name, '*', '_');
  return name.empty() ? "robot" : name;
}

bool IsRobotFile(const fs::path& file) {
  return HasExtension(file, {".urdf", ".xacro", ".xml", ".mjcf"});
}

}  // namespace nearmiss

#include "model/io/robot/packages.h"

#include <tinyxml2.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestPackage = 4;
constexpr int kMostEntriesSearched = 20'000;

std::vector<fs::path> FoldersIn(const char* variable) {
  const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): never set.
  std::vector<fs::path> folders;
  for (std::string_view rest = value != nullptr ? value : ""; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    if (!folder.empty()) folders.emplace_back(folder);
    rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
  }
  return folders;
}

/// A checkout's folder is often not named as its package.xml names it.
bool IsPackage(const fs::path& folder, const std::string& name) {
  std::error_code unreadable;
  if (fs::weakly_canonical(folder, unreadable).filename() == name) {
    return true;
  }
  tinyxml2::XMLDocument manifest;
  if (!fs::is_regular_file(folder / "package.xml", unreadable) ||
      manifest.LoadFile((folder / "package.xml").c_str()) != tinyxml2::XML_SUCCESS) {
    return false;
  }
  const tinyxml2::XMLElement* element = tinyxml2::XMLHandle(manifest)
                                            .FirstChildElement("package")
                                            .FirstChildElement("name")
                                            .ToElement();
  return element != nullptr && element->GetText() != nullptr && Trim(element->GetText()) == name;
}

/// A root may hold the package, or be it.
std::optional<fs::path> FindUnder(const std::vector<fs::path>& roots, const fs::path& address,
                                  const Inputs& inputs) {
  const fs::path package = *address.begin();
  for (const fs::path& root : roots) {
    if (inputs.Exists(root / address)) return root / address;
    fs::path inside = root / address.lexically_relative(package);
    if (inputs.Exists(inside) && IsPackage(root, package.string())) return inside;
  }
  return std::nullopt;
}

/// As rospack does, in workspaces that group their packages in folders.
std::optional<fs::path> FindDeepUnder(const std::vector<fs::path>& roots, const fs::path& address,
                                      const Inputs& inputs) {
  for (const fs::path& root : roots) {
    if (auto found = FindUnder({root}, address, inputs)) return found;
    if (auto found = FindUnder(FoldersBelow(root, kDeepestPackage), address, inputs)) return found;
  }
  return std::nullopt;
}

}  // namespace

std::vector<fs::path> FoldersBelow(const fs::path& root, int depth) {
  std::vector<fs::path> folders = {root};
  int budget = kMostEntriesSearched;
  for (std::size_t next = 0; depth-- > 0;) {
    for (const std::size_t level_end = folders.size(); next < level_end; ++next) {
      const auto first = std::ssize(folders);
      std::error_code error;
      for (fs::directory_iterator entry(folders[next], error);
           !error && entry != fs::directory_iterator() && budget-- > 0; entry.increment(error)) {
        std::error_code unreadable;
        if (entry->is_directory(unreadable) &&
            !entry->path().filename().string().starts_with('.')) {
          folders.push_back(entry->path());
        }
      }
      std::sort(folders.begin() + first, folders.end());
    }
  }
  return folders;
}

std::optional<fs::path> FindInPackage(const fs::path& address, const fs::path& urdf,
                                      const std::vector<fs::path>& roots, const Inputs& inputs) {
  if (auto found = FindUnder(roots, address, inputs)) return found;
  std::vector<fs::path> ancestors;
  for (fs::path folder = fs::absolute(urdf).lexically_normal(); folder.has_relative_path();) {
    folder = folder.parent_path();
    ancestors.push_back(fs::proximate(folder));
  }
  if (auto found = FindUnder(ancestors, address, inputs)) return found;
  if (auto found = FindDeepUnder(roots, address, inputs)) return found;
  if (auto found = FindDeepUnder(FoldersIn("ROS_PACKAGE_PATH"), address, inputs)) return found;
  std::vector<fs::path> shares = FoldersIn("AMENT_PREFIX_PATH");
  for (fs::path& prefix : shares) prefix /= "share";
  return FindUnder(shares, address, inputs);
}

}  // namespace nearmiss

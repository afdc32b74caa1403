#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/io/robot/mjcf_document.h"
#include "model/io/robot/robot_description.h"

namespace nearmiss {

/// A geom's `contype` and `conaffinity`, by default MuJoCo's.
struct ContactMask {
  std::uint32_t type = 1;
  std::uint32_t affinity = 1;

  [[nodiscard]] bool Meets(const ContactMask& other) const {
    return (type & other.affinity) != 0 || (other.type & affinity) != 0;
  }
  auto operator<=>(const ContactMask&) const = default;
};

[[nodiscard]] ContactMask MaskOf(const XmlElement& geom);

/// Bodies with no joint between them are one weld, which is known by its highest body's id.
struct MjcfWeld {
  int id = 0;  ///< 0 is the world's.
  int parent = 0;

  /// Whether MuJoCo skips the two as parent and child.
  [[nodiscard]] bool Adjoins(const MjcfWeld& other) const {
    return id != 0 && other.id != 0 && (id == other.parent || other.id == parent);
  }
};

/// One of our links, as MuJoCo's search for contacts sees it.
struct ContactLink {
  std::string body;  ///< Its own name, unless it stands for one geom.
  MjcfWeld weld;
  bool is_scenery = false;
  std::vector<XmlElement> geoms = {};  ///< Those that collide, with their defaults.
};

/// Which of a file's links MuJoCo checks, and with what margin. All are by the link's name.
struct ContactRules {
  std::vector<DisabledPair> skipped;
  std::vector<DisabledPair> partly_skipped;  ///< Some pairs of their geoms are checked.
  std::map<std::string, std::set<ContactMask>> masks;
  /// MuJoCo alarms at least as early as at the sum of two links' margins.
  std::map<std::string, double> margins;
};

/// Names of the geoms that a <pair> makes collide, whatever their masks.
[[nodiscard]] std::set<std::string> PairedGeoms(const MjcfDocument& document);

/// `links` has every body, by its name.
[[nodiscard]] ContactRules ReadContactRules(const MjcfDocument& document,
                                            const std::map<std::string, ContactLink>& links);

}  // namespace nearmiss

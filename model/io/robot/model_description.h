#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/io/robot/robot_description.h"

namespace nearmiss {

/// What a link's shapes grow by, against the robot's own links and against all else.
struct Buffers {
  double self = 0;
  double world = 0;
};

struct JointLock {
  std::string name;
  double value = 0;
  Place place = {};
};

/// Which pairs a model's tool passes over.
struct ModelFilter {
  std::vector<DisabledPair> ignored;
  std::string skips_self;   ///< Why it checks none of the robot's own pairs; empty if it does.
  std::string skips_world;  ///< The same for every other pair.
  bool on_self_collision_links = false;  ///< Its shapes are those of NAME_sc links.
  /// The file's list of pairs to skip, if its tool checks all other links, even neighbours.
  std::string only_list;
};

/// Something that a tool makes of the file, and that its author would not expect.
struct ModelQuirk {
  std::vector<std::string> links;  ///< Those that it affects.
  std::string text;
  Place place = {};
};

/// A checker's idea of a robot, whatever file it came from.
struct ModelDescription {
  RobotDescription tree;
  std::map<std::string, Buffers> buffers = {};  ///< By link, beyond what its shapes include.
  std::vector<JointLock> locks = {};
  ModelFilter filter = {};
  std::vector<LinkDescription> unplaced_links =
      {};  ///< Links with shapes that have no place in the tree.
  /// By link: the shapes that count against the robot's own links, where those are not its
  /// `shapes`.
  std::map<std::string, std::vector<Shape>> self_shapes = {};
  /// By link: the collision shapes that NAME_sc links stand in for.
  std::map<std::string, std::vector<Shape>> beside_twins = {};
  std::vector<ModelQuirk> quirks = {};

  /// A model without shapes, on the joints of `robot`.
  [[nodiscard]] static ModelDescription On(RobotDescription robot);

  /// Adds the shapes to the link of that name, or to `unplaced_links`.
  void Add(LinkDescription link);
};

}  // namespace nearmiss

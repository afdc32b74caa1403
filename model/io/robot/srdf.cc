#include "model/io/robot/srdf.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/named.h"
#include "base/text.h"
#include "model/io/xml.h"

namespace nearmiss {

Srdf ReadSrdf(const std::filesystem::path& file, const Place& named_at, RobotDescription& robot,
              Inputs& inputs, const std::vector<std::string>& model_links,
              const std::vector<std::string>& xacro_arguments) {
  const XmlElement top = ReadRobotXml(file, named_at, inputs, xacro_arguments);
  std::vector<std::string> links = NamesOf(robot.links);
  for (const std::string& name : model_links) {
    if (IndexOf(robot.links, name) == kNone) links.push_back(name);
  }
  if (!top.All("link").empty()) {
    throw InputError(named_at, fmt::format("\"{}\" is a URDF file; expected the SRDF that goes "
                                           "with it",
                                           file.string()));
  }
  std::set<std::string> unknown;
  const auto link = [&](const XmlElement& entry, std::string_view attribute) {
    const std::string& name = entry.Text(attribute);
    if (std::ranges::count(links, name) == 0 && unknown.insert(name).second) {
      inputs.Warn(entry.place,
                  Checked("unused-name", {name},
                          fmt::format("the robot has no link \"{}\", so its entries do "
                                      "nothing; {}",
                                      name, Suggest(name, robot.links))));
    }
    return name;
  };

  Srdf srdf;
  for (const XmlElement* entry : top.All("disable_collisions")) {
    const std::string* reason = entry->Find("reason");
    srdf.disabled.push_back(
        {link(*entry, "link1"), link(*entry, "link2"), reason != nullptr ? *reason : "no reason"});
  }

  for (const XmlElement* entry : top.All("enable_collisions")) {
    srdf.enabled.insert(std::minmax({link(*entry, "link1"), link(*entry, "link2")}));
  }
  for (const XmlElement* entry : top.All("disable_default_collisions")) {
    const std::string name = link(*entry, "link");
    if (std::ranges::count(srdf.off_by_default, name) > 0 || unknown.contains(name)) continue;
    srdf.off_by_default.push_back(name);
    for (const std::string& other : links) {
      if (other != name && !srdf.enabled.contains(std::minmax({name, other}))) {
        srdf.disabled.push_back({name, other, "disable_default_collisions"});
      }
    }
  }
  for (const XmlElement* entry : top.All("virtual_joint")) {
    const std::string type = Lowercase(std::string(Trim(entry->Text("type"))));
    if (type != "planar" && type != "floating") continue;
    JointDescription& mount = *std::ranges::find(robot.joints, kNone, &JointDescription::parent);
    if (mount.motion != Motion::kFixed)
      entry->Fail("needs a root link that no joint moves; add a fixed row first");
    mount.name = entry->Text("name");
    mount.place = entry->place;
    mount.held_type = type;
  }
  for (const XmlElement* entry : top.All("group_state")) {
    GroupState& state = srdf.states.emplace_back(GroupState{entry->Text("name"), {}});
    for (const XmlElement* joint : entry->All("joint")) {
      // Floating and planar joints have several values, and are not part of a configuration.
      const std::vector<double> values = joint->Numbers("value");
      if (values.size() == 1) state.joints.emplace_back(joint->Text("name"), values.front());
    }
  }
  return srdf;
}

}  // namespace nearmiss

#include "model/export/mjcf_writer.h"

#include <fmt/format.h>
#include <tinyxml2.h>

#include <algorithm>
#include <set>

#include "base/figures.h"
#include "base/named.h"
#include "model/export/xml_editing.h"

namespace nearmiss {
namespace {

/// Figures keep all their digits.
std::string Spaced(const Eigen::VectorXd& numbers) {
  std::vector<double> unsigned_zeros;
  for (const double number : numbers) unsigned_zeros.push_back(number + 0.0);
  return JoinNumbers(unsigned_zeros, " ");
}

class MjcfWriter {
 public:
  using Element = tinyxml2::XMLElement;

  explicit MjcfWriter(const RobotExport& robot)
      : robot_(robot), cell_(robot.cell), top_(*document_.NewElement("mujoco")) {
    document_.InsertEndChild(&top_);
    top_.InsertNewComment(
        " Written by nearmiss fit. An excluded pair touches by design, or is proven apart for the "
        "joint limits, locks, clearance and deflection of its campaign. ");
  }

  void Copy(const RobotDescription& source, const std::filesystem::path& folder,
            std::vector<std::string>& warnings) {
    const MjcfFacts& facts = *source.mjcf;
    links_ = facts.links;
    CopyInto(top_, facts.document.top(), facts, folder, false);
    for (const XmlElement* item : facts.document.Items("contact")) {
      if (item->tag == "exclude" && links_.at(item->Text("body1")).is_scenery &&
          links_.at(item->Text("body2")).is_scenery) {
        AddChild(Section("contact"), "exclude", item->attributes);
      }
    }
    if (!PairedGeoms(facts.document).empty()) {
      warnings.push_back(fmt::format(
          "{}.xml lacks the <pair> elements of its source, and their contact parameters",
          robot_.name));
    }
    std::vector<std::string> locked;
    for (const JointDescription& joint : source.joints) {
      if (joint.motion == Motion::kFixed) continue;
      const std::string prefix = robot_.name + "/";
      const int link = IndexOf(cell_.links, prefix + source.links[joint.child].name);
      if (cell_.links[link].motion == Motion::kFixed) locked.push_back(joint.name);
      const int free = IndexOf(cell_.joints, prefix + joint.name);
      if (free != kNone &&
          (cell_.joints[free].lower != joint.lower || cell_.joints[free].upper != joint.upper)) {
        Limit(*joints_.at(joint.name), cell_.joints[free].lower, cell_.joints[free].upper,
              joint.motion == Motion::kTurns ? facts.document.AngleUnit() : 1);
      }
    }
    if (locked.empty()) return;
    warnings.push_back(
        fmt::format("the exclusions of {}.xml hold only while these joints, which move there, stay "
                    "as the campaign locks them: {}",
                    robot_.name, fmt::join(locked, ", ")));
  }

  void BuildTree(const std::map<std::string, std::string>& joint_above) {
    is_new_ = true;
    top_.SetAttribute("model", robot_.name.c_str());
    // MuJoCo wants a mass on every body that moves, even one without geoms.
    AddChild(top_, "compiler",
             {{"angle", "radian"}, {"boundmass", "0.001"}, {"boundinertia", "1e-6"}});
    std::map<int, ContactLink> written = {{0, {"world", {}}}};
    bodies_["world"] = &Section("worldbody");
    for (const int index : robot_.links) {
      const Link& link = cell_.links[index];
      const std::string name = robot_.Own(link.name);
      const ContactLink& parent = written.at(link.parent);
      ContactLink own{
          name, link.motion == Motion::kFixed ? parent.weld : MjcfWeld{index, parent.weld.id}};
      // MuJoCo keeps one name for itself.
      while (own.body == "world" ||
             (own.body != name && IndexOf(cell_.links, robot_.name + "/" + own.body) != kNone)) {
        own.body += "_";
      }
      Element& body = AddChild(*bodies_.at(parent.body), "body", {{"name", own.body}});
      Put(body, link.parent == 0 ? robot_.files.X_WM.inverse() * link.X_PJ : link.X_PJ);
      bodies_[own.body] = &body;
      links_[name] = written[index] = own;
      if (link.motion == Motion::kFixed) continue;
      AddJoint(link, joint_above.contains(name) ? joint_above.at(name) : name + "_joint", body);
    }
  }

  std::string Finish() {
    // A class of their own keeps the bodies' defaults off the new geoms.
    for (int tries = 2; std::ranges::any_of(
             names_, [&](const std::string& name) { return name.starts_with(stem_); });
         ++tries) {
      stem_ = fmt::format("fitted{}", tries);
    }
    Element& defaults = AddChild(
        AddChild(Section("default"), "default", {{"class", stem_}}), "geom",
        {{"contype", "1"}, {"conaffinity", "1"}, {"margin", "0"}, {"group", is_new_ ? "0" : "3"}});
    if (!is_new_) defaults.SetAttribute("mass", "0");
    for (const auto& [link, shapes] : robot_.models) {
      for (const Shape& shape : shapes) AddGeom(link, shape);
    }
    AddContacts();
    return Printed(document_);
  }

 private:
  /// The last one, so that a new default class inherits what a new geom would.
  Element& Section(const char* tag) {
    Element* section = top_.LastChildElement(tag);
    return section != nullptr ? *section : AddChild(top_, tag);
  }

  /// Unlike a `quat`, `xyaxes` overrides every orientation that a default may give.
  static void Put(Element& element, const Eigen::Isometry3d& X) {
    element.SetAttribute("pos", Spaced(X.translation()).c_str());
    element.SetAttribute("xyaxes", Spaced(X.linear().leftCols(2).reshaped()).c_str());
  }

  static void Limit(Element& joint, double lower, double upper, double unit) {
    if (lower == upper) return;  // MuJoCo refuses such a range.
    joint.SetAttribute("limited", "true");
    joint.SetAttribute("range", Spaced(Eigen::Vector2d(lower, upper) / unit).c_str());
  }

  void CopyInto(Element& copy, const XmlElement& source, const MjcfFacts& facts,
                const std::filesystem::path& folder, bool is_in_world) {
    const std::string& tag = source.tag;
    for (auto [name, value] : source.attributes) {
      if (tag == "compiler" && (name.ends_with("dir") || name == "strippath")) continue;
      if (tag == "flag" && (name == "contact" || name == "constraint")) continue;
      if (name == "name" || name == "class") names_.insert(value);
      if (name.starts_with("file"))
        value = std::filesystem::proximate(std::filesystem::absolute(value), folder).string();
      copy.SetAttribute(name.c_str(), value.c_str());
    }
    if (tag == "body" && is_in_world) bodies_[source.Text("name")] = &copy;
    if (tag == "joint" && is_in_world) joints_[source.Text("name")] = &copy;
    if (tag == "geom" && is_in_world) {
      // The old geoms stay, for their mass and for whatever names them.
      const char* const mask = facts.scenery_geoms.contains(&source) ? "1" : "0";
      copy.SetAttribute("contype", mask);
      copy.SetAttribute("conaffinity", mask);
    }
    for (const XmlElement& child : source.children) {
      if (child.tag == "contact" && tag == "mujoco") continue;
      CopyInto(AddChild(copy, child.tag.c_str()), child, facts, folder,
               is_in_world || tag == "worldbody");
    }
  }

  void AddJoint(const Link& link, const std::string& name, Element& body) {
    Element& element = AddChild(body, "joint",
                                {{"name", name},
                                 {"type", link.motion == Motion::kTurns ? "hinge" : "slide"},
                                 {"axis", Spaced(link.axis)}});
    const Joint& leader = cell_.joints[link.joint];
    const auto [lower, upper] = std::minmax({link.multiplier * leader.lower + link.offset,
                                             link.multiplier * leader.upper + link.offset});
    if (!leader.is_continuous) Limit(element, lower, upper, 1);
    if (name == robot_.Own(leader.name)) return;
    AddChild(Section("equality"), "joint",
             {{"joint1", name},
              {"joint2", robot_.Own(leader.name)},
              {"polycoef", fmt::format("{} {} 0 0 0", link.offset, link.multiplier)}});
  }

  void AddHull(const std::string& name, const TriangleMesh& mesh) {
    std::vector<int> corners;
    for (const Triangle& triangle : mesh.triangles)
      corners.insert(corners.end(), triangle.begin(), triangle.end());
    AddChild(Section("asset"), "mesh",
             {{"name", name},
              {"scale", "1 1 1"},
              {"vertex", JoinedWith("  ", mesh.vertices, Spaced)},
              {"face", fmt::format("{}", fmt::join(corners, " "))}});
  }

  void AddGeom(const std::string& link, const Shape& shape) {
    const std::string name = geoms_[link].emplace_back(fmt::format("{}_{}", stem_, ++geom_count_));
    Element& geom =
        AddChild(*bodies_.at(links_.at(link).body), "geom", {{"name", name}, {"class", stem_}});
    const auto describe = [&](const char* type, const Eigen::VectorXd& half_sizes) {
      // MuJoCo refuses a size of 0.
      constexpr double kLeastSize = 1e-9;
      geom.SetAttribute("type", type);
      geom.SetAttribute("size", Spaced(half_sizes.cwiseMax(kLeastSize)).c_str());
    };
    std::visit(
        Overloaded{
            [&](const Sphere& s) { describe("sphere", Eigen::VectorXd::Constant(1, s.radius)); },
            [&](const Capsule& c) { describe("capsule", Eigen::Vector2d(c.radius, c.length / 2)); },
            [&](const Cylinder& c) {
              describe("cylinder", Eigen::Vector2d(c.radius, c.length / 2));
            },
            [&](const Box& box) { describe("box", box.size / 2); },
            [&](const Mesh& mesh) {
              AddHull(name, *mesh.data);
              geom.SetAttribute("type", "mesh");
              geom.SetAttribute("mesh", name.c_str());
            }},
        shape.geometry);
    Put(geom, shape.X_BG);
    if (std::holds_alternative<Sphere>(shape.geometry)) geom.DeleteAttribute("xyaxes");
  }

  /// Null for a body of the cell that is not in this file.
  [[nodiscard]] const ContactLink* LinkOf(int body) const {
    const std::string& name = cell_.bodies[body].name;
    return name.starts_with(robot_.name + "/") ? &links_.at(robot_.Own(name)) : nullptr;
  }

  void AddContacts() {
    std::set<std::pair<std::string, std::string>> skipped;
    std::set<std::pair<std::string, std::string>> checked;
    for (const auto& [a, b, reason] : robot_.skipped) {
      if (links_.at(a).weld.id != links_.at(b).weld.id)
        skipped.insert(std::minmax(links_.at(a).body, links_.at(b).body));
    }
    const auto note = [&](int a, int b, bool is_checked) {
      if (LinkOf(a) == nullptr || LinkOf(b) == nullptr || LinkOf(a)->weld.id == LinkOf(b)->weld.id)
        return;
      (is_checked ? checked : skipped).insert(std::minmax(LinkOf(a)->body, LinkOf(b)->body));
    };
    for (const AllowedPair& pair : cell_.allowed) note(pair.a, pair.b, false);
    for (const Pair& pair : cell_.pairs) note(pair.a, pair.b, !pair.excluded);
    // The world is one body to MuJoCo, and several to us.
    for (const auto& [a, b] : skipped) {
      if (!checked.contains({a, b}))
        AddChild(Section("contact"), "exclude", {{"body1", a}, {"body2", b}});
    }
    for (const Pair& pair : cell_.pairs) {
      const ContactLink* a = LinkOf(pair.a);
      const ContactLink* b = LinkOf(pair.b);
      if (pair.excluded || a == nullptr || b == nullptr) continue;
      if (a->weld.id != b->weld.id && !a->weld.Adjoins(b->weld)) continue;
      // Only a <pair> gets past MuJoCo's filter of parent and child.
      for (const std::string& first : geoms_[robot_.Own(cell_.bodies[pair.a].name)]) {
        for (const std::string& second : geoms_[robot_.Own(cell_.bodies[pair.b].name)])
          AddChild(Section("contact"), "pair", {{"geom1", first}, {"geom2", second}});
      }
    }
  }

  const RobotExport& robot_;
  const Cell& cell_;
  tinyxml2::XMLDocument document_;
  Element& top_;
  bool is_new_ = false;
  std::map<std::string, ContactLink> links_;
  std::map<std::string, Element*> bodies_;
  std::map<std::string, Element*> joints_;
  std::set<std::string> names_;  ///< Those of the source, which no new one may repeat.
  std::string stem_ = "fitted";
  std::map<std::string, std::vector<std::string>> geoms_;  ///< The new ones, by link.
  int geom_count_ = 0;
};

}  // namespace

std::string ExportMjcfCopy(const RobotExport& robot, const RobotDescription& source,
                           const std::filesystem::path& folder,
                           std::vector<std::string>& warnings) {
  MjcfWriter writer(robot);
  writer.Copy(source, folder, warnings);
  return writer.Finish();
}

std::string ExportNewMjcf(const RobotExport& robot, const std::string& urdf) {
  tinyxml2::XMLDocument document;
  std::map<std::string, std::string> joint_above;
  for (const auto* joint : ChildrenOf(ParseWritten(urdf, document), "joint")) {
    joint_above[joint->FirstChildElement("child")->Attribute("link")] = joint->Attribute("name");
  }
  MjcfWriter writer(robot);
  writer.BuildTree(joint_above);
  return writer.Finish();
}

}  // namespace nearmiss

#include "model/io/robot/mjcf.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <span>

#include "base/named.h"
#include "base/suggest.h"
#include "base/supervision.h"
#include "model/io/robot/mjcf_geom.h"

namespace nearmiss {
namespace {

// MuJoCo's viewer starts with the groups up to this one shown.
constexpr int kLastShownGroup = 2;

/// A child of a body, which may stand in frames F.
struct BodyMember {
  const XmlElement* element;
  Eigen::Isometry3d X_BF;
  std::string inherited_class;
};

struct BodyContext {
  std::string name = "world";
  int link = 0;
  Eigen::Isometry3d X_WB = Eigen::Isometry3d::Identity();  ///< As the file draws it.
  MjcfWeld weld = {};
  bool moves = false;  ///< By a joint at or above it.
  bool is_scenery = true;
  bool is_mocap = false;
};

struct GeomEntry {
  const XmlElement* source;
  XmlElement geom;  ///< With its defaults.
  Eigen::Isometry3d X_BF;
  bool collides;
  bool is_shown;
};

class MjcfReader {
 public:
  MjcfReader(std::shared_ptr<MjcfFacts> facts, MjcfUse use, Inputs& inputs)
      : facts_(std::move(facts)),
        document_(facts_->document),
        use_(use),
        inputs_(inputs),
        geoms_(document_, use == MjcfUse::kModel, inputs),
        paired_(PairedGeoms(document_)) {}

  RobotDescription Run() {
    const XmlElement& top = document_.top();
    RefuseSoftBodies();
    NoteNames(top);
    robot_.links.push_back({"world", top.place});
    robot_.joints.push_back({.name = "", .place = top.place});
    std::vector<BodyMember> members;
    for (const XmlElement* world : top.All("worldbody"))
      Collect(*world, Eigen::Isometry3d::Identity(), "main", members);
    for (const BodyMember& member : members) {
      if (IsJoint(member)) member.element->Fail("would move the world; put it in a <body>");
    }
    AddContents({}, members);
    if (robot_.links.size() == 1) top.Fail("has no body and no geom; is it part of another file?");
    for (const XmlElement* equality : document_.Items("equality")) ReadEquality(*equality);
    ReadKeyframes();
    ReportLeftOut();
    facts_->contacts = ReadContactRules(document_, facts_->links);
    robot_.filtered = facts_->contacts.skipped;
    robot_.mjcf = facts_;
    return std::move(robot_);
  }

 private:
  static bool IsJoint(const BodyMember& member) {
    return member.element->tag == "joint" || member.element->tag == "freejoint";
  }

  void RefuseSoftBodies() const {
    for (const char* section : {"deformable", "asset"}) {
      for (const XmlElement* item : document_.Items(section)) {
        if (item->tag == "flex" || (item->tag == "skin" && use_ == MjcfUse::kVisualTruth))
          item->Fail("is soft, and nearmiss judges rigid bodies; remove it, or use rigid geoms");
      }
    }
  }

  void NoteNames(const XmlElement& element) {
    const std::string* name = element.Find("name");
    if (name != nullptr) (element.tag == "body" ? link_names_ : other_names_).insert(*name);
    for (const XmlElement& child : element.children) NoteNames(child);
  }

  static std::string Fresh(std::string name, std::set<std::string>& taken) {
    while (!taken.insert(name).second) name += "_";
    return name;
  }

  void Collect(const XmlElement& parent, const Eigen::Isometry3d& X_BF,
               const std::string& inherited_class, std::vector<BodyMember>& members) const {
    const std::vector<std::string> known = {"body",  "camera", "freejoint", "geom", "inertial",
                                            "joint", "light",  "plugin",    "site"};
    const std::string own_class = document_.ChildClass(parent, inherited_class);
    for (const XmlElement& child : parent.children) {
      const std::string& tag = child.tag;
      if (tag == "frame") {
        Collect(child, X_BF * document_.PoseOf(child), own_class, members);
      } else if (tag == "replicate" || tag == "attach" || tag == "composite" || tag == "flexcomp") {
        child.Fail(
            "generates bodies, which nearmiss does not do; load the file in MuJoCo and save it as "
            "XML, which writes them out");
      } else if (std::ranges::count(known, tag) == 0) {
        child.Fail("does not belong in a body; " + Suggest(tag, known));
      } else {
        members.push_back({&child, X_BF, own_class});
      }
    }
  }

  [[nodiscard]] std::vector<BodyMember> MembersOf(const BodyMember& body) const {
    std::vector<BodyMember> members;
    Collect(*body.element, Eigen::Isometry3d::Identity(), body.inherited_class, members);
    return members;
  }

  [[nodiscard]] std::string TypeOfJoint(const BodyMember& joint) const {
    if (joint.element->tag == "freejoint") return "free";
    return ChoiceOf(document_.WithDefaults(*joint.element, "joint", joint.inherited_class), "type",
                    "hinge slide free ball");
  }

  [[nodiscard]] bool IsArticulated(const BodyMember& body) const {
    return std::ranges::any_of(MembersOf(body), [&](const BodyMember& member) {
      return IsJoint(member) ? TypeOfJoint(member) != "free"
                             : member.element->tag == "body" && IsArticulated(member);
    });
  }

  /// Adds a link, and the joint from which it hangs.
  int AddLink(const std::string& name, const Place& place, JointDescription joint) {
    if (joint.name.empty()) joint.name = Fresh(name + ":fixed", other_names_);
    if (joint.place.file.empty()) joint.place = place;
    joint.child = static_cast<int>(robot_.links.size());
    robot_.links.push_back({name, place});
    robot_.joints.push_back(std::move(joint));
    CheckLinkCount(robot_.links.size(), place);
    return robot_.joints.back().child;
  }

  void ReadRange(const XmlElement& element, double unit, JointDescription& joint) const {
    Eigen::Vector2d range = Eigen::Vector2d::Zero();
    if (element.Find("range") != nullptr) range = NumbersOf(element, "range", 2);
    const std::string limited = ChoiceOf(element, "limited", "auto true false");
    const bool is_implied = limited == "auto" && !range.isZero(0);
    if (is_implied && ChoiceOf(document_.compiler(), "autolimits", "true false") == "false")
      element.Fail("has a range while autolimits is off; add limited=\"true\" or \"false\"");
    if ((is_implied || limited == "true") && !document_.IsDisabled("limit")) {
      if (range[0] >= range[1]) element.Fail("needs a range from a lower to a higher value");
      joint.lower = range[0] * unit;
      joint.upper = range[1] * unit;
      return;
    }
    joint.is_continuous = joint.motion == Motion::kTurns;
    joint.upper = joint.is_continuous ? std::numbers::pi : kLargestLength;
    joint.lower = -joint.upper;
  }

  /// `X_PB` is the body's pose in the link `parent` before this joint acts, and becomes its pose in
  /// the joint's link.
  JointDescription ReadMovingJoint(const BodyMember& member, int parent, Eigen::Isometry3d& X_PB) {
    const XmlElement element =
        document_.WithDefaults(*member.element, "joint", member.inherited_class);
    JointDescription joint{.name = element.Text("name"), .place = element.place, .parent = parent};
    const bool turns = TypeOfJoint(member) == "hinge";
    joint.motion = turns ? Motion::kTurns : Motion::kSlides;
    joint.axis = member.X_BF.linear() *
                 DirectionOf(element, "axis", element.Vector("axis", Eigen::Vector3d::UnitZ()));
    const double unit = turns ? document_.AngleUnit() : 1;
    ReadRange(element, unit, joint);
    // The file draws the body at this value.
    const double ref = refs_[joint.name] = element.Number("ref", 0) * unit;
    if (std::abs(ref) > kLargestJointValue)
      element.Expected("ref", fmt::format("at most {}", kLargestJointValue));
    Eigen::Vector3d p_BJ = Eigen::Vector3d::Zero();
    if (turns) p_BJ = member.X_BF * document_.PoseOf(element).translation();
    joint.X_PJ = joint.Moved(X_PB * Eigen::Translation3d(p_BJ), -ref);
    X_PB = Eigen::Translation3d(-p_BJ);
    qpos_.push_back(joint.name);
    return joint;
  }

  /// Adds the body's link, and any that its joints need. Returns the former.
  int AddJoints(const XmlElement& body, const std::vector<BodyMember>& members, int parent,
                Eigen::Isometry3d X_PB) {
    const std::string& name = body.Text("name");
    auto left = std::ranges::count_if(members, IsJoint);
    const bool may_be_free = parent == 0 && left == 1;
    for (const BodyMember& member : members) {
      if (!IsJoint(member)) continue;
      const XmlElement& element = *member.element;
      const std::string type = TypeOfJoint(member);
      if (type == "ball")
        element.Fail("is a ball joint, which has no one value; replace it by three hinges");
      if (type == "free") {
        if (!may_be_free) element.Fail("is free, so it must be the only joint of a top-level body");
        qpos_.resize(qpos_.size() + 7);
        return AddLink(name, body.place,
                       {.name = element.Text("name"),
                        .place = element.place,
                        .parent = parent,
                        .X_PJ = X_PB,
                        .held_type = "floating"});
      }
      const JointDescription joint = ReadMovingJoint(member, parent, X_PB);
      if (--left == 0 && X_PB.translation().isZero(0)) return AddLink(name, body.place, joint);
      parent = AddLink(Fresh(name + ":" + joint.name, link_names_), body.place, joint);
    }
    return AddLink(name, body.place, {.name = "", .parent = parent, .X_PJ = X_PB});
  }

  void AddBody(const BodyMember& member, const BodyContext& parent) {
    ThrowIfCancelled();
    const XmlElement& element = *member.element;
    const std::vector<BodyMember> members = MembersOf(member);
    const Eigen::Isometry3d X_PB = member.X_BF * document_.PoseOf(element);
    const bool has_joint = std::ranges::any_of(members, IsJoint);
    const bool is_mocap = ChoiceOf(element, "mocap", "false true") == "true";
    if (is_mocap && (has_joint || parent.link != 0))
      element.Fail("is a mocap body, so it must be at the top level and have no joint");
    BodyContext body = parent;
    body.name = element.Text("name");
    body.link = AddJoints(element, members, parent.link, X_PB);
    body.X_WB = parent.X_WB * X_PB;
    body.moves = parent.moves || has_joint;
    body.is_mocap = parent.is_mocap || is_mocap;
    if (has_joint || is_mocap) body.weld = {body.link, parent.weld.id};
    if (parent.link == 0) body.is_scenery = !IsArticulated(member);
    if (!body.is_scenery) ReadInertial(element, members, robot_.links[body.link]);
    AddContents(body, members);
    const auto has_shapes = [](const LinkDescription& link) { return !link.shapes.empty(); };
    if (is_mocap && std::ranges::any_of(std::span(robot_.links).subspan(body.link), has_shapes)) {
      robot_.joints[body.link].name = Fresh(body.name + ":mocap", other_names_);
      robot_.joints[body.link].held_type = "floating";
    }
  }

  void ReadInertial(const XmlElement& body, const std::vector<BodyMember>& members,
                    LinkDescription& link) const {
    const auto tag_of = [](const BodyMember& member) { return member.element->tag; };
    const auto inertial = std::ranges::find(members, "inertial", tag_of);
    const XmlElement& compiler = document_.compiler();
    try {
      const std::string from_geoms = ChoiceOf(compiler, "inertiafromgeom", "auto true false");
      if (compiler.Number("settotalmass", -1) > 0 ||
          (std::ranges::count(members, "geom", tag_of) > 0 &&
           (from_geoms == "true" || (from_geoms == "auto" && inertial == members.end())))) {
        body.Fail("gets its mass from MuJoCo's compiler; state it in an <inertial>");
      }
      if (inertial == members.end()) return;
      link.p_LCom = inertial->element->Vector("pos");
      link.mass = inertial->element->Number("mass");
      if (link.mass < 0) inertial->element->Expected("mass", "a mass >= 0");
    } catch (const InputError& flaw) {
      link.mass_flaw = flaw;
    }
  }

  void AddContents(const BodyContext& body, const std::vector<BodyMember>& members) {
    std::vector<GeomEntry> own;
    int number = 0;
    for (const BodyMember& member : members) {
      if (member.element->tag != "geom") continue;
      const XmlElement geom =
          document_.WithDefaults(*member.element, "geom", member.inherited_class);
      const std::string name = geom.Find("name") != nullptr ? geom.Text("name") : "";
      const GeomEntry entry{member.element, geom, member.X_BF,
                            MaskOf(geom) != ContactMask{0, 0} || paired_.contains(name),
                            geom.Number("group", 0) <= kLastShownGroup};
      const bool is_plane = geom.Find("type") != nullptr && geom.Text("type") == "plane";
      if (is_plane && body.moves) geom.Fail("is a plane on a body that moves; replace it by a box");
      if (is_plane || body.link == 0) {
        const std::string stand_in =
            fmt::format("{}geom{}", body.link == 0 ? "" : body.name + ":", number);
        BodyContext alone = body;
        alone.is_scenery = true;
        alone.link = AddLink(Fresh(name.empty() ? stand_in : name, link_names_), geom.place,
                             {.name = "", .parent = body.link});
        AddGeoms(alone, {entry});
      } else {
        own.push_back(entry);
      }
      ++number;
    }
    AddGeoms(body, own);
    for (const BodyMember& member : members) {
      if (member.element->tag == "body") AddBody(member, body);
    }
  }

  /// Whether the geom is one of its link's shapes.
  [[nodiscard]] bool IsWanted(const GeomEntry& entry, const BodyContext& body,
                              bool is_any_shown) const {
    // What is only drawn on a mocap body is a marker to drag, not a thing.
    if (use_ != MjcfUse::kVisualTruth || (body.is_mocap && body.is_scenery)) return entry.collides;
    return is_any_shown ? entry.is_shown : !entry.collides || body.is_scenery;
  }

  void AddGeoms(const BodyContext& body, const std::vector<GeomEntry>& entries) {
    LinkDescription& link = robot_.links[body.link];
    ContactLink& contact = facts_->links[link.name] = {body.name, body.weld, body.is_scenery};
    const bool is_any_shown = std::ranges::any_of(entries, &GeomEntry::is_shown);
    for (const GeomEntry& entry : entries) {
      if (entry.collides) contact.geoms.push_back(entry.geom);
      if (!body.is_scenery) {
        link.has_collision |= entry.collides;
        link.has_visual |= !entry.collides;
        link.has_visual_mesh |= !entry.collides && entry.geom.Find("mesh") != nullptr;
      }
      if (!IsWanted(entry, body, is_any_shown)) continue;
      Shape shape = geoms_.Read(entry.geom);
      shape.X_BG = entry.X_BF * shape.X_BG;
      link.shapes.push_back(std::move(shape));
      CheckShapeCount(link.shapes.size(), entry.geom.place);
      if (body.is_scenery) facts_->scenery_geoms.insert(entry.source);
    }
    if (!body.is_scenery || entries.empty()) return;
    if (!link.shapes.empty()) {
      facts_->scenery.emplace(link.name, SceneryLink{link, body.X_WB});
    } else {
      const std::string* mesh = entries.front().geom.Find("mesh");
      only_drawn_.push_back(mesh != nullptr ? fmt::format("{} ({})", link.name, *mesh) : link.name);
    }
  }

  JointDescription& CoupledJoint(const XmlElement& equality, std::string_view attribute) {
    const std::string& name = equality.Text(attribute);
    if (!refs_.contains(name)) equality.Expected(attribute, "the name of a hinge or a slide");
    return robot_.joints[IndexOf(robot_.joints, name)];
  }

  /// Unless the follower has a leader already, or leads this one.
  bool Follow(JointDescription& follower, const JointDescription& leader, double multiplier,
              double offset) {
    const JointDescription* first = &leader;
    while (first->mimic) first = &robot_.joints[IndexOf(robot_.joints, first->mimic->leader)];
    if (follower.mimic || first == &follower) return false;
    follower.mimic = {leader.name, multiplier,
                      refs_.at(follower.name) + offset - multiplier * refs_.at(leader.name)};
    if (follower.upper == kLargestLength) follower.lower = follower.upper = 0;
    return true;
  }

  bool ReadCoupling(const XmlElement& equality) {
    if (equality.tag != "joint" || equality.Find("joint2") == nullptr) return false;
    JointDescription& first = CoupledJoint(equality, "joint1");
    JointDescription& second = CoupledJoint(equality, "joint2");
    std::vector<double> terms;
    if (equality.Find("polycoef") != nullptr) terms = equality.Numbers("polycoef");
    if (terms.empty()) terms.push_back(0);
    if (terms.size() == 1) terms.push_back(1);
    if (std::any_of(terms.begin() + 2, terms.end(), [](double term) { return term != 0; }))
      return false;
    return Follow(first, second, terms[1], terms[0]) ||
           (terms[1] != 0 && Follow(second, first, 1 / terms[1], -terms[0] / terms[1]));
  }

  void ReadEquality(const XmlElement& source) {
    const XmlElement equality = document_.WithDefaults(source, "equality");
    if (ChoiceOf(equality, "active", "true false") == "false" || document_.IsDisabled("equality") ||
        ReadCoupling(equality)) {
      return;
    }
    free_constraints_.push_back(&source);
  }

  void ReadKeyframes() {
    for (const XmlElement* key : document_.Items("keyframe")) {
      GroupState& state = facts_->keyframes.emplace_back();
      state.name = key->Find("name") != nullptr
                       ? key->Text("name")
                       : fmt::format("key{}", facts_->keyframes.size() - 1);
      const std::vector<double> values =
          key->Find("qpos") != nullptr ? key->Numbers("qpos") : std::vector<double>();
      if (values.size() > qpos_.size())
        key->Expected("qpos", fmt::format("at most {} values", qpos_.size()));
      for (std::size_t i = 0; i < qpos_.size(); ++i) {
        if (qpos_[i].empty()) continue;
        state.joints.emplace_back(qpos_[i], i < values.size() ? values[i] : refs_.at(qpos_[i]));
      }
    }
  }

  void ReportLeftOut() const {
    if (use_ == MjcfUse::kModel) return;
    const std::string file = inputs_.Relative(document_.top().place.file);
    if (!only_drawn_.empty()) {
      inputs_.Assume(Declared("no-truth", {file},
                              fmt::format("Nothing can hit the scenery that {} only draws: {}.",
                                          file, fmt::join(only_drawn_, ", "))));
    }
    if (free_constraints_.empty()) return;
    const auto names = Transformed(free_constraints_, [](const XmlElement* equality) {
      return fmt::format("<{}> at line {}", equality->tag, equality->place.line);
    });
    inputs_.Warn(free_constraints_.front()->place,
                 Declared("constraint", {file},
                          fmt::format("these equalities are not held, so poses that break them are "
                                      "judged too: {}; lock the joints that they tie, or give a "
                                      "list of poses",
                                      fmt::join(names, ", "))));
  }

  std::shared_ptr<MjcfFacts> facts_;
  const MjcfDocument& document_;
  MjcfUse use_;
  Inputs& inputs_;
  GeomReader geoms_;
  std::set<std::string> paired_;
  RobotDescription robot_;  ///< A link and the joint above it have the same index.
  std::set<std::string> link_names_ = {"world"};
  std::set<std::string> other_names_;
  std::map<std::string, double> refs_;  ///< Of hinges and slides.
  std::vector<std::string> qpos_;       ///< The joint of each entry; empty for a free one.
  std::vector<std::string> only_drawn_;
  std::vector<const XmlElement*> free_constraints_;
};

}  // namespace

RobotDescription ReadMjcf(const std::filesystem::path& file, const Place& named_at, MjcfUse use,
                          Inputs& inputs) {
  auto facts = std::make_shared<MjcfFacts>(MjcfFacts{MjcfDocument(file, named_at, inputs)});
  return MjcfReader(std::move(facts), use, inputs).Run();
}

}  // namespace nearmiss

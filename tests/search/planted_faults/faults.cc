#include "tests/search/planted_faults/faults.h"

#include <algorithm>
#include <numbers>

#include "base/named.h"
#include "harness/load/campaign_file.h"
#include "model/io/robot/robot_description.h"
#include "oracles/runtime/runtime_checker.h"
#include "samplers/steering.h"

namespace nearmiss::test {
namespace {

using Values = std::span<const double>;
using Remoteness = std::function<double(Values)>;

constexpr double kOneDegree = std::numbers::pi / 180;
constexpr double kSoundGrowth = 0.0005;
constexpr int kRight = 7;  // The right arm's first joint.

const Cell& SoundCell() {
  static const Cell cell = SoundCampaign(1).cell;
  return cell;
}

int BodyIndex(std::string_view name) { return IndexOf(SoundCell().bodies, name); }

int PairIndex(std::string_view a, std::string_view b) {
  const std::vector<Pair>& pairs = SoundCell().pairs;
  const auto found = std::ranges::find_if(pairs, [&](const Pair& pair) {
    return std::minmax({BodyIndex(a), BodyIndex(b)}) == std::pair(pair.a, pair.b);
  });
  if (found == pairs.end()) throw std::logic_error("the cell has no such pair");
  return static_cast<int>(found - pairs.begin());
}

std::vector<Shape>& ModelOf(Cell& cell, std::string_view body) {
  return cell.bodies.at(BodyIndex(body)).model;
}
Link& LinkOf(Cell& cell, std::string_view body) {
  return cell.links[cell.bodies.at(BodyIndex(body)).link];
}

Eigen::Isometry3d PoseOf(int body, Values q) {
  return PoseLink(SoundCell(), q, SoundCell().bodies[body].link);
}

/// In degrees, from the nearest of ±90°.
double OffRightAngle(double angle) { return std::abs(std::abs(angle) / kOneDegree - 90); }

Fault Missing(std::string name, const char* body, int part, Remoteness remoteness = nullptr) {
  return {
      .name = std::move(name),
      .declare = [=](Cell& cell) { ModelOf(cell, body).erase(ModelOf(cell, body).begin() + part); },
      .remoteness = std::move(remoteness)};
}

Fault Excluded(std::string name, const char* a, const char* b, Remoteness remoteness = nullptr) {
  return {.name = std::move(name),
          .declare = [=](Cell& cell) { cell.pairs[PairIndex(a, b)].excluded = true; },
          .remoteness = std::move(remoteness)};
}

/// The checker overlooks that pair, or every pair, wherever the remoteness is not positive.
Fault Blind(std::string name, int only_pair, const Remoteness& remoteness) {
  const auto is_blind = [=](Values q, int pair) {
    return (only_pair == kNone || pair == only_pair) && remoteness(q) <= 0;
  };
  return {.name = std::move(name),
          .wrap = [=](CheckerPointer inner) { return Blinded(std::move(inner), is_blind); },
          .remoteness = remoteness};
}

Fault Misheard(std::string name, const std::function<void(std::span<double>, Values)>& distort) {
  return {.name = std::move(name),
          .wrap = [=](CheckerPointer inner) { return Distorted(std::move(inner), distort); }};
}

/// How much further than `reach` two points of two bodies are apart.
Remoteness Beyond(const char* a, const Eigen::Vector3d& p_A, const char* b, double reach) {
  return [=, body_a = BodyIndex(a), body_b = BodyIndex(b)](Values q) {
    return (PoseOf(body_a, q) * p_A - PoseOf(body_b, q).translation()).norm() - reach;
  };
}

std::vector<Fault> FaultsOfTheModel() {
  return {{"A forearm's radius 1 mm too small",
           [](Cell& cell) {
             std::get<Capsule>(ModelOf(cell, "left/forearm")[0].geometry).radius = 0.039;
           }},
          {"An upper arm's capsule 3 mm short at the elbow",
           [](Cell& cell) {
             Shape& shape = ModelOf(cell, "right/upper_arm")[0];
             std::get<Capsule>(shape.geometry).length -= 0.0035;
             shape.X_BG.translation().z() -= 0.0035 / 2;
           }},
          {"A row of spheres, 1 mm too thin between them",
           [](Cell& cell) {
             std::vector<Shape>& model = ModelOf(cell, "right/upper_arm") = {};
             for (int i = 0; i <= 7; ++i) {
               model.push_back({Sphere{std::hypot(0.049, 0.02)},
                                Eigen::Isometry3d(Eigen::Translation3d(0, 0, -0.04 * i))});
             }
           }},
          {"A payload's bounding sphere 0.3 mm short of its corners",
           [](Cell& cell) {
             ModelOf(cell, "payload") = {{Sphere{std::hypot(0.07, 0.03, 0.035) - 0.0003}}};
           }},
          Missing("A camera bracket missing", "left/forearm", 1),
          Missing("A 2 mm screw head missing", "right/forearm", 2),
          // The pin's middle is within its length, the bead's radius and δ of the bead.
          Missing("A 10 mm pin missing, which can only touch a 5 mm bead", "right/tool", 1,
                  Beyond("right/tool", {0.015, -0.01, 0.0045}, "bead", 0.015)),
          Missing("A payload forgotten", "payload", 0),
          Missing("A 5 mm obstacle forgotten", "bead", 0),
          {"An obstacle 2 mm from its true place",
           [](Cell& cell) { ModelOf(cell, "post")[0].X_BG.translation().x() -= 0.002; }},
          Excluded("A tool excluded against its own base", "left/tool", "left/base"),
          Excluded("A payload excluded against a lamp that it barely reaches", "payload", "lamp",
                   Beyond("payload", {0, 0, 0}, "lamp", 0.05 + 0.084 + 0.005))};
}

std::vector<Fault> FaultsOfKinematics() {
  return {{"A DH offset 0.1° out", nullptr,
           [](Cell& cell) {
             cell.links[LinkOf(cell, "left/upper_arm").parent].offset += 0.1 * kOneDegree;
           }},
          {"A link 1 mm short", nullptr,
           [](Cell& cell) { LinkOf(cell, "right/forearm").X_PJ.translation() *= 0.399 / 0.4; }},
          {"A base 1 mm from its true place", nullptr,
           [](Cell& cell) { LinkOf(cell, "right/base").X_PJ.translation().y() -= 0.001; }},
          {"A wrist joint's sign reversed", nullptr,
           [](Cell& cell) { LinkOf(cell, "left/tool").multiplier = -1; }},
          Misheard("A stale transform: the tool's is the last query's",
                   [](std::span<double> q, Values previous) { q[6] = previous[6]; }),
          Misheard("Angles looked up in steps of 0.1°",
                   [](std::span<double> q, Values) {
                     for (double& angle : q)
                       angle = std::round(angle / kOneDegree * 10) / 10 * kOneDegree;
                   }),
          Misheard("A joint clamped to old limits, 1° narrower",
                   [](std::span<double> q, Values) {
                     q[1] = std::clamp(q[1], -119 * kOneDegree, 119 * kOneDegree);
                   }),
          {"No envelope", nullptr,
           [](Cell& cell) {
             for (Link& link : cell.links) link.flex = {};
             for (Body& body : cell.bodies) body.fixed_deflection = 0;
           }},
          {"An envelope without one joint's error", nullptr,
           [](Cell& cell) { LinkOf(cell, "left/shoulder").flex = {}; }}};
}

std::vector<Fault> FaultsOfCode() {
  const int left = BodyIndex("left/forearm");
  const int right = BodyIndex("right/forearm");
  const int payload = BodyIndex("payload");
  const int bead = BodyIndex("bead");
  return {
      Blind("One pair is never checked", PairIndex("left/wrist", "right/shoulder"),
            [](Values) { return 0; }),
      Blind("A bead wholly inside a box is no contact", PairIndex("payload", "bead"),
            [=](Values q) {
              const Eigen::Vector3d p =
                  PoseOf(payload, q).inverse() * PoseOf(bead, q).translation();
              return (p.cwiseAbs() - Eigen::Vector3d(0.07, 0.03, 0.035)).maxCoeff() + 0.0025;
            }),
      Blind("Segments within 0.06° of parallel are skipped",
            PairIndex("left/forearm", "right/forearm"),
            [=](Values q) {
              const Eigen::Isometry3d X_LR = PoseOf(left, q).inverse() * PoseOf(right, q);
              // The second term rules out only forearms that are too far apart to touch.
              return std::max(X_LR.linear().col(2).head<2>().norm() - 1e-3,
                              X_LR.translation().head<2>().norm() - 0.19);
            }),
      Blind("Boxes with faces within 0.01° of parallel are skipped", PairIndex("payload", "table"),
            [=](Values q) {
              const Eigen::Isometry3d X_WP = PoseOf(payload, q);
              const double tilt =
                  std::acos(std::min(X_WP.linear().row(2).cwiseAbs().maxCoeff(), 1.0));
              // The second term rules out only a payload that is too far from the table to touch
              // it.
              return std::max(tilt - 0.01 * kOneDegree,
                              std::abs(X_WP.translation().z() + 0.026) - 0.11);
            }),
      Blind("No answer within 0.01° of right angles on two joints", kNone,
            [](Values q) { return std::max(OffRightAngle(q[1]), OffRightAngle(q[3])) - 0.01; }),
      Blind("The same, for one pair only", PairIndex("right/wrist", "table"),
            [](Values q) {
              return std::max(OffRightAngle(q[kRight + 1]), OffRightAngle(q[kRight + 3])) - 0.01;
            }),
      Blind("No answer within 1 µrad of one joint's upper limit", kNone,
            [](Values q) { return 170 * kOneDegree - q[kRight + 2] - 1e-6; }),
      Blind("No answer with three joints within 0.5° of their limits", kNone,
            [](Values q) {
              return std::max({170 - std::abs(q[0]) / kOneDegree, 150 - std::abs(q[3]) / kOneDegree,
                               120 - std::abs(q[kRight + 5]) / kOneDegree}) -
                     0.5;
            }),
      Blind("No answer with elbow and wrist within 0.05° of straight", kNone,
            [](Values q) { return std::hypot(q[kRight + 3], q[kRight + 5]) / kOneDegree - 0.05; })};
}

}  // namespace

Campaign SoundCampaign(std::uint64_t seed) {
  Campaign campaign = ReadCampaign(NEARMISS_SOURCE_DIR "/tests/search/planted_faults/cell.toml",
                                   {{"seed=" + std::to_string(seed)}})
                          .front();
  for (Body& body : campaign.cell.bodies) {
    body.model = body.truth;
    body.fitted = false;
    if (body.kind == BodyKind::kObstacle) continue;
    for (Shape& shape : body.model) {
      std::visit(Overloaded{[](Box& box) { box.size.array() += 2 * kSoundGrowth; }, [](Mesh&) {},
                            [](auto& round) { round.radius += kSoundGrowth; }},
                 shape.geometry);
    }
  }
  return campaign;
}

std::vector<Fault> PlantedFaults() {
  std::vector<Fault> faults = FaultsOfTheModel();
  std::ranges::move(FaultsOfKinematics(), std::back_inserter(faults));
  std::ranges::move(FaultsOfCode(), std::back_inserter(faults));
  return faults;
}

std::vector<Fault> HeldOutFaults() {
  const auto blind_to = [](std::string name, const std::function<bool(const Pair&)>& is_skipped) {
    const auto is_blind = [=](Values, int pair) { return is_skipped(SoundCell().pairs[pair]); };
    return Fault{.name = std::move(name),
                 .wrap = [=](CheckerPointer inner) { return Blinded(std::move(inner), is_blind); }};
  };
  const auto is_one_capsule = [](int body) {
    const std::vector<Shape>& model = SoundCell().bodies[body].model;
    return model.size() == 1 && std::holds_alternative<Capsule>(model[0].geometry);
  };
  return {
      {"A wrist's sphere 2 mm too small",
       [](Cell& cell) {
         std::get<Sphere>(ModelOf(cell, "right/wrist")[0].geometry).radius = 0.048;
       }},
      {"A table 3 mm too low",
       [](Cell& cell) { ModelOf(cell, "table")[0].X_BG.translation().z() -= 0.003; }},
      Excluded("A forearm excluded against the post", "left/forearm", "post"),
      {"A grasp 3 mm out", nullptr,
       [](Cell& cell) { ModelOf(cell, "payload")[0].X_BG.translation().y() += 0.003; }},
      {"An elbow's zero 0.3° out", nullptr,
       [](Cell& cell) {
         cell.links[LinkOf(cell, "right/forearm").parent].offset += 0.3 * kOneDegree;
       }},
      {"An envelope without an elbow's error", nullptr,
       [](Cell& cell) { cell.links[LinkOf(cell, "right/forearm").parent].flex = {}; }},
      blind_to("Two lone capsules never meet",
               [=](const Pair& pair) { return is_one_capsule(pair.a) && is_one_capsule(pair.b); }),
      blind_to("The broad phase has lost the post",
               [post = BodyIndex("post")](const Pair& pair) {
                 return pair.a == post || pair.b == post;
               }),
      Blind("No answer with one joint between 20° and 35°", kNone,
            [](Values q) { return std::abs(q[4] / kOneDegree - 27.5) - 7.5; }),
      Misheard("A table of sines ends at 150°", [](std::span<double> q, Values) {
        q[kRight] = std::min(q[kRight], 150 * kOneDegree);
      })};
}

PreparedCell Plant(const Fault& fault, Campaign sound) {
  if (fault.declare) fault.declare(sound.cell);
  PreparedCell prepared(std::move(sound));
  Cell as_read = prepared.campaign.cell;
  if (fault.misread) fault.misread(as_read);
  CheckerPointer checker = std::make_unique<runtime::RuntimeChecker>(as_read, true);
  prepared.checker = fault.wrap ? fault.wrap(std::move(checker)) : std::move(checker);
  return prepared;
}

}  // namespace nearmiss::test

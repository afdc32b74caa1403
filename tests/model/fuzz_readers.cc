#include "tests/model/fuzz_readers.h"

#include <unistd.h>

#include <array>
#include <fstream>

#include "harness/load/campaign_file.h"
#include "model/io/table/joint_csv.h"
#include "model/io/table/joint_table.h"

namespace nearmiss::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFuzzUrdf = R"(<robot name="r">
<link name="a"><collision name="n"><geometry><cylinder radius="0.1" length="1"/></geometry></collision>
<collision_checking><capsule name="n"/></collision_checking></link>
<link name="b"><inertial><mass value="1"/></inertial><collision><origin xyz="0 0 1" rpy="1 0 0"/>
<geometry><box size="1 2 3"/></geometry></collision></link>
<link name="c"><collision><origin quat_xyzw="0 0 0 1"/><geometry><sphere radius="0.1"/></geometry></collision></link>
<link name="d"><collision><geometry><capsule radius="0.1" length="0.2"/></geometry></collision></link>
<joint name="j" type="continuous"><parent link="a"/><child link="b"/><axis xyz="0 0 1"/></joint>
<joint name="k" type="prismatic"><parent link="b"/><child link="c"/><limit lower="0" upper="1"/></joint>
<joint name="m" type="revolute"><parent link="c"/><child link="d"/><origin xyz="1 0 0"/>
<mimic joint="j" multiplier="2" offset="0.5"/></joint>
<drake:collision_filter_group name="g"><drake:member link="a"/><drake:member link="c"/>
<drake:ignored_collision_filter_group name="g"/></drake:collision_filter_group></robot>)";

constexpr std::string_view kFuzzMjcf = R"(<mujoco><compiler eulerseq="zYx"/>
<default><geom size="0.1 0.2"/><default class="x"><joint range="-9 9" ref="3"/></default></default>
<asset><mesh name="m" vertex="0 0 0 1 0 0 0 1 0 0 0 1" face="0 2 1 0 1 3 0 3 2 1 2 3" scale="1 2 1"/></asset>
<worldbody><geom name="f" type="plane" zaxis="0 1 9"/><body name="a" childclass="x"><geom type="box" mesh="m"/>
<frame euler="1 2 3"><body name="b" pos="0 0 1"><joint name="j" pos="0 1 0"/><joint name="k" type="slide"/>
<geom name="g" type="capsule" fromto="0 0 0 1 0 0" contype="2" margin="0.1"/></body></frame></body></worldbody>
<contact><exclude body1="a" body2="b"/><pair geom1="f" geom2="g"/></contact>
<equality><joint joint1="k" joint2="j" polycoef="0 2"/></equality><keyframe><key qpos="1 2"/></keyframe></mujoco>)";

struct FuzzTarget {
  const char* file;
  const char* keys;  ///< Follow a robot's; null if the file is no part of a campaign.
  std::string_view seed;
};

constexpr std::array<FuzzTarget, 12> kFuzzTargets = {{
    {"f.urdf", "[[robot]]\nname = 's'\nurdf = 'f.urdf'", kFuzzUrdf},
    {"f.urdf", "model = 'f.urdf'", kFuzzUrdf},
    {"f.srdf", "srdf = 'f.srdf'",
     R"(<robot><disable_collisions link1="a" link2="c" reason="Never"/><disable_default_collisions link="d"/>
<enable_collisions link1="b" link2="d"/><group_state name="h"><joint name="j" value="1"/></group_state></robot>)"},
    {"f.yml", "model = 'f.yml'", R"(robot_cfg:
 kinematics:
  collision_link_names: [a, c, t]
  collision_spheres: {a: &s [{center: [0, 0, 1], radius: 0.1}], c: *s, t: *s}
  collision_sphere_buffer: 0.01
  self_collision_buffer: {a: -0.02}
  self_collision_ignore: {a: [t]}
  lock_joints: {k: 0.5}
  extra_links: {t: {parent_link_name: c, fixed_transform: [0, 0, 1, 1, 0, 0, 0]}})"},
    {"f.xrdf", "model = 'f.xrdf'", R"(format: xrdf
modifiers: [{add_frame: {frame_name: t, parent_frame_name: d, fixed_transform: {position: [0, 0, 1], orientation: {w: 1, xyz: [0, 0, 0]}}}}]
cspace: {joint_names: [j]}
default_joint_positions: {k: 0.5}
collision: &c {geometry: g, buffer_distance: {a: 0.01}}
self_collision: {<<: *c, ignore: {a: [c]}}
geometry: {g: {spheres: {t: [{center: [0, 0, 1], radius: 0.1}]}}})"},
    {"f.yaml", "model = 'f.yaml'", R"(cspace: [j]
cspace_to_urdf_rules: [{name: k, rule: fixed, value: 0.1}]
collision_spheres:
 - a: [{center: [0, 0, 1], radius: 0.1}])"},
    {"f.scene", "[[obstacle]]\nname = 's'\nscene = 'f.scene'",
     "s\n* o\n0 0 1\n0 0 0 1\n2\nbox\n1 2 3\n0 0 0\n0 0 0 1\n0 0 0 0\nmesh\n3 1\n0 0 0\n1 0 0\n0 1 "
     "0\n0 1 2\n0 0 0\n0 0 0 1\n0 0 0 0\n1\nf\n0 0 0\n0 0 0 1\n.\n"},
    {"f.obj", "[[obstacle]]\nname = 's'\nmesh = 'f.obj'",
     "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0.5 0.2 0\nvn 0 0 1\nf 1//1 2 \\\n3 -1\nl 1 2\n"},
    {"f.stl", "[[obstacle]]\nname = 's'\nmesh = 'f.stl'",
     "solid s\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "
     "0\nendloop\nendfacet\nendsolid s\n"},
    {"f.toml", "model = 'f.toml'",
     "a = [{ parts = [{ sphere = '5 mm' }], repeat = { count = 3, rpy = [0, 0, '9 deg'] } }]\n"
     "[[b]]\nbox = [1, 2, 3]\nsolid = false\n"},
    {"f.csv", nullptr, "Run\n\"time\";a [deg];r/b\ns;;mm\n0,5;-90;1e2\r\n\n1;\"2\";3\n"},
    {"f.xml", "[[robot]]\nname = 's'\nmjcf = 'f.xml'\nmodel = 'f.xml'", kFuzzMjcf},
}};

/// Removes itself when the program ends.
struct FuzzFolder {
  FuzzFolder() {
    fs::create_directories(path);
    std::ofstream(path / "r.urdf") << kFuzzUrdf;
  }
  ~FuzzFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  FuzzFolder(const FuzzFolder&) = delete;
  FuzzFolder& operator=(const FuzzFolder&) = delete;

  fs::path path = fs::temp_directory_path() / ("nearmiss-fuzz-" + std::to_string(getpid()));
};

void Promise(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

bool IsRigid(const Eigen::Isometry3d& X) {
  return X.matrix().allFinite() && X.linear().isUnitary(1e-9);
}

void CheckShape(const Shape& shape) {
  Promise(IsRigid(shape.X_BG), "a shape's pose is rigid");
  if (const auto* ball = std::get_if<Sphere>(&shape.geometry)) Promise(ball->radius >= 0, "radius");
  const auto* mesh = std::get_if<Mesh>(&shape.geometry);
  if (mesh == nullptr) return;
  Promise(!mesh->data->triangles.empty(), "a mesh has triangles");
  for (const Triangle& triangle : mesh->data->triangles) {
    for (const int corner : triangle)
      Promise(mesh->data->vertices.at(corner).allFinite(), "vertex");
  }
}

void CheckCell(const Cell& cell) {
  for (int i = 1; i < std::ssize(cell.links); ++i) {
    const Link& link = cell.links[i];
    Promise(link.parent >= 0 && link.parent < i, "parents come first");
    Promise(IsRigid(link.X_PJ) && std::abs(link.axis.norm() - 1) < 1e-9, "a link's pose is rigid");
    Promise(std::isfinite(link.multiplier + link.offset), "a link's drive is finite");
  }
  for (const Joint& joint : cell.joints) Promise(joint.lower <= joint.upper, "limits are in order");
  for (const Pair& pair : cell.pairs) Promise(pair.a < pair.b && pair.margin >= 0, "a pair");
  for (const Body& body : cell.bodies) {
    Promise(!body.truth.empty(), "a body has truth");
    for (const Shape& shape : body.truth) CheckShape(shape);
    for (const Shape& shape : body.model) CheckShape(shape);
  }
}

void CheckCsv(const fs::path& file) {
  const std::vector<Joint> joints = {{"r/a", Motion::kTurns, -2, 2},
                                     {"r/b", Motion::kSlides, 0, 1}};
  const JointTable table(file, joints, "");
  const JointCsv csv(file, joints, 1);
  Promise(static_cast<std::size_t>(csv.rows()) == table.rows(), "both readers count alike");
  for (std::int64_t row = 0; row < csv.rows(); ++row) {
    Promise(csv.ReadBlock(row) == table.q(row), "both readers read alike");
    Promise(std::isfinite(table.Quantity(row, table.Require("time"), Dimension::kTime)), "time");
  }
}

}  // namespace

std::vector<std::string> FuzzSeeds() {
  std::vector<std::string> seeds;
  seeds.reserve(kFuzzTargets.size());
  for (const FuzzTarget& target : kFuzzTargets) {
    seeds.push_back(static_cast<char>(seeds.size()) + std::string(target.seed));
  }
  return seeds;
}

bool FeedReader(std::string_view input) {
  if (input.empty()) return false;
  static const FuzzFolder folder;
  const FuzzTarget& target =
      kFuzzTargets[static_cast<unsigned char>(input[0]) % kFuzzTargets.size()];
  fs::remove(folder.path / target.file);  // Some file systems flush a file that is overwritten.
  std::ofstream(folder.path / target.file, std::ios::binary) << input.substr(1);
  try {
    if (target.keys == nullptr) {
      CheckCsv(folder.path / target.file);
    } else {
      const std::string text =
          "[[robot]]\nname = 'r'\nurdf = 'r.urdf'\n" + std::string(target.keys);
      CheckCell(ReadResolvedCampaign(text, "fuzz", folder.path / "c.toml", {}).front().cell);
    }
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace nearmiss::test

#ifdef NEARMISS_LIBFUZZER
/// Writes the seeds into the corpus, which is the first argument.
extern "C" int LLVMFuzzerInitialize(const int* /*argc*/, char*** argv) {
  for (const std::string& seed : nearmiss::test::FuzzSeeds()) {
    std::ofstream(std::string((*argv)[1]) + "/seed" + std::to_string(seed[0])) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  nearmiss::test::FeedReader({data, size});
  return 0;
}
#endif

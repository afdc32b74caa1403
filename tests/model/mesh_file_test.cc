#include <gmock/gmock.h>

#include <cstring>

#include "base/files.h"
#include "model/geometry/mesh.h"
#include "model/geometry/mesh_statistics.h"
#include "model/io/inputs.h"
#include "model/io/mesh/mesh_file.h"
#include "tests/support/geometry.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class MeshFile : public testing::Test {
 protected:
  TriangleMesh Read(const std::string& name, std::string_view bytes) {
    return *LoadMesh(scratch.Write(name, bytes), {1, 1, 1}, {"test"}, inputs).data;
  }
  std::string Error(const std::string& name, std::string_view bytes) {
    return ErrorOf([&] { Read(name, bytes); });
  }

  Scratch scratch;
  Inputs inputs{scratch.path()};
};

Eigen::AlignedBox3d Extent(const TriangleMesh& mesh) {
  Eigen::AlignedBox3d extent;
  for (const Eigen::Vector3d& p : mesh.vertices) extent.extend(p);
  return extent;
}

double Area(const TriangleMesh& mesh) {
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    area +=
        (mesh.vertices[b] - mesh.vertices[a]).cross(mesh.vertices[c] - mesh.vertices[a]).norm() / 2;
  }
  return area;
}

template <class T>
std::string Bytes(const T& value) {
  std::string bytes(sizeof value, '\0');
  std::memcpy(bytes.data(), &value, sizeof value);
  return bytes;
}

std::string BinaryStl(float last_coordinate = 3) {
  std::string header = "solid made by a careless exporter";
  header.resize(80, ' ');
  const std::string record =
      Bytes(std::array<float, 12>{0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 2, last_coordinate}) +
      std::string(2, '\0');
  return header + Bytes(std::uint32_t{2}) + record + record;
}

const std::string kFacet =
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 0.1 0 0\nvertex 0 2e-1 "
    "+0.3\nendloop\nendfacet\n";

std::string Collada(const std::string& primitives, const std::string& node) {
  return R"(<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="mm" meter="0.001"/><up_axis>Z_UP</up_axis></asset><library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">0 0 0 100 0 0 0 200 300</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>)" +
         primitives +
         R"(</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s"><node id="n">)" +
         node +
         R"(</node></visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)";
}
const std::string kTriangles =
    R"(<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>)";
const std::string kInstance = R"(<instance_geometry url="#g"/>)";

TEST_F(MeshFile, BinaryStlMayBeginWithSolid) {
  const TriangleMesh mesh = Read("a.STL", BinaryStl());
  EXPECT_EQ(mesh.triangles.size(), 2);
  EXPECT_EQ(Extent(mesh).max(), Eigen::Vector3d(1, 2, 3));
}

TEST_F(MeshFile, BinaryStlOfTheWrongSizeIsRefused) {
  EXPECT_THAT(Error("long.stl", BinaryStl() + "x"),
              AllOf(HasSubstr("long.stl"), HasSubstr("184 bytes"), HasSubstr("185")));
  EXPECT_THAT(Error("short.stl", BinaryStl().substr(0, 134)), HasSubstr("announces 2 triangles"));
}

TEST_F(MeshFile, AnEmptyFileAndDecimalCommasAreNamedAsTheCause) {
  for (const char* name : {"a.stl", "a.obj", "a.dae"})
    EXPECT_THAT(Error(name, ""), HasSubstr("the file is empty"));
  EXPECT_THAT(Error("b.stl", "solid\nendsolid\n"), HasSubstr("no triangles"));
  EXPECT_THAT(Error("c.stl", "solid\nfacet normal 0 0 0\nouter loop\nvertex 0,1 0 0"),
              HasSubstr("decimal point"));
  EXPECT_THAT(Error("c.obj", "v 0,1 0 0\n"), HasSubstr("decimal point"));
}

TEST_F(MeshFile, AsciiStlKeepsDoublePrecisionInAnyCaseAndLayout) {
  std::string text = "solid a\n" + kFacet + "endsolid a\n";
  const Eigen::Vector3d corner(0.1, 0.2, 0.3);
  EXPECT_EQ(Extent(Read("lower.stl", text)).max(), corner);
  EXPECT_EQ(Read("two.stl", text + text).triangles.size(), 2);
  for (char& c : text) c = c == '\n' ? ' ' : static_cast<char>(std::toupper(c));
  EXPECT_EQ(Extent(Read("upper.stl", text)).max(), corner);
}

TEST_F(MeshFile, CutAsciiStlIsRefused) {
  EXPECT_THAT(Error("a.stl", "solid\n" + kFacet + kFacet.substr(0, 43)),
              AllOf(HasSubstr("a.stl:11"), HasSubstr("cut short")));
  EXPECT_THAT(Error("b.stl", "solid\n" + kFacet), HasSubstr("endsolid"));
}

TEST_F(MeshFile, NanVerticesAreRefused) {
  EXPECT_THAT(Error("a.stl", BinaryStl(std::nanf(""))), HasSubstr("triangle 1"));
  EXPECT_THAT(Error("b.stl", "solid\nfacet normal 0 0 0\nouter loop\nvertex nan 0 0"),
              HasSubstr("b.stl:4"));
  EXPECT_THAT(Error("c.obj", "v 0 0 0\nv inf 0 0\n"), HasSubstr("c.obj:2"));
}

TEST_F(MeshFile, ObjCoversConcavePolygonsAndWarnsOfLines) {
  // An L of area 3. A fan from its first corner would also cover part of the notch.
  const TriangleMesh mesh =
      Read("l.obj",
           "mtllib absent.mtl\r\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\n"
           "f 1/1/1 2//1 3 \\\n -3 -2 -1 # the L\nl 1 2\n");
  EXPECT_DOUBLE_EQ(Area(mesh), 3);
  EXPECT_THAT(inputs.warnings(), testing::ElementsAre(HasSubstr("left out: 1")));
}

TEST_F(MeshFile, ObjThatWouldLoseGeometryIsRefused) {
  EXPECT_THAT(Error("a.obj", "v 0 0 0\nf 1 1 2\n"), HasSubstr("a.obj:2"));
  EXPECT_THAT(Error("b.obj", "v 0 0 0\nf 1 1"), HasSubstr("cut short"));
  EXPECT_THAT(Error("c.obj", "v 0 0 0\nf 1 1 1\nsurf 0 1 0 1 1\n"), HasSubstr("surf"));
}

TEST_F(MeshFile, ColladaAppliesItsUnitAndNodesButNotItsUpAxis) {
  const Eigen::AlignedBox3d plain = Extent(Read("a.dae", Collada(kTriangles, kInstance)));
  EXPECT_TRUE(plain.min().isZero());
  EXPECT_TRUE(plain.max().isApprox(Eigen::Vector3d(0.1, 0.2, 0.3), 1e-6));
  const std::string nested =
      "<translate>1000 0 0</translate><node><scale>2 2 2</scale>" + kInstance + "</node>";
  EXPECT_TRUE(Extent(Read("b.DAE", Collada(kTriangles, nested)))
                  .max()
                  .isApprox(Eigen::Vector3d(1.2, 0.4, 0.6), 1e-6));
}

TEST_F(MeshFile, ColladaNeitherInventsNorLosesTriangles) {
  EXPECT_THAT(Error("empty.dae", Collada(kTriangles, "")), HasSubstr("empty.dae"));
  EXPECT_THAT(
      Error("lost.dae", Collada(kTriangles, kInstance + R"(<instance_geometry url="#absent"/>)")),
      HasSubstr("absent"));
  const std::string lines =
      R"(<lines count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1</p></lines>)";
  EXPECT_EQ(Read("lines.dae", Collada(lines + kTriangles, kInstance)).triangles.size(), 1);
}

TEST_F(MeshFile, GltfIsTurnedUprightAndItsBufferIsHashed) {
  scratch.Write("a.bin", Bytes(std::array<float, 9>{0, 0, 0, 1, 0, 0, 0, 2, 3}));
  const TriangleMesh mesh =
      Read("a.gltf", R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}]})");
  EXPECT_THAT(mesh.vertices, testing::Contains(Eigen::Vector3d(0, -3, 2)));
  EXPECT_THAT(inputs.files(), testing::Contains(testing::Field(&InputFile::path, "a.bin")));
}

TEST_F(MeshFile, HashesAreSha256) {  // The example of FIPS 180.
  EXPECT_EQ(Sha256OfFile(scratch.Write("abc", "abc"), {"test"}),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Tessellation, CylinderIsClosedAndWithinItsTolerance) {
  for (const double radius : {1e-6, 0.003, 0.17, 2.1}) {
    const TriangleMesh mesh = Tessellate(Cylinder{radius, 2}, 1e-5);
    const std::vector<Component> components = FindComponents(mesh);
    ASSERT_EQ(components.size(), 1);
    EXPECT_TRUE(components[0].oriented);
    const auto sides = static_cast<double>(mesh.vertices.size()) / 2;
    const double half_angle = std::numbers::pi / sides;
    EXPECT_LE(radius * (1 - std::cos(half_angle)), 1e-5);
    EXPECT_NEAR(Area(mesh),
                sides * radius * (4 * std::sin(half_angle) + radius * std::sin(2 * half_angle)),
                1e-9);
  }
}

TEST(Weld, JoinsZerosOfEitherSignButNotNeighbouringDoubles) {
  const double next = std::nextafter(1.0, 2.0);
  const TriangleMesh mesh = Weld(
      {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {-0.0, 0, -0.0}, {next, 0, 0}, {-0.0, 1, 0}, {5, 5, 5}},
       {{0, 1, 2}, {3, 4, 5}}});
  EXPECT_EQ(mesh.vertices.size(), 4);
  EXPECT_EQ(mesh.triangles, (std::vector<Triangle>{{0, 1, 2}, {0, 3, 2}}));
}

TEST(StatisticsOf, FindsOpenComponentsAndDetachedFragments) {
  TriangleMesh mesh =
      *MeshOfBoxes({At(Box{{1, 1, 1}}), At(Box{{1e-3, 1e-3, 1e-3}}, {3, 0, 0})}).data;
  mesh.triangles.pop_back();
  const MeshStatistics statistics = FindMeshStatistics(
      TwoBodies({At(Mesh{std::make_shared<TriangleMesh>(mesh), "m"})}, {}), 1e-5)[0];
  EXPECT_EQ(statistics.triangles, 23);
  ASSERT_EQ(statistics.open_meshes.size(), 1);
  EXPECT_EQ(statistics.open_meshes[0].open_components, 1);
  EXPECT_EQ(statistics.open_meshes[0].components, 2);
  ASSERT_EQ(statistics.fragments.size(), 1);
  EXPECT_NEAR(statistics.fragments[0].distance, 2.4995, 1e-12);
}

TEST_F(MeshFile, ColladaCamerasAndLightsMayShareAName) {
  const std::string twins =
      R"(<node name="x"><instance_camera url="#c"/><instance_light url="#l"/></node>)";
  const auto with_twins = [&](const std::string& primitives) {
    std::string text = Collada(primitives, kInstance + twins + twins);
    return text.insert(text.find("<library_geometries>"),
                       R"(<library_cameras><camera id="c"><optics>
<technique_common><perspective><xfov>40</xfov><znear>9</znear><zfar>1</zfar></perspective></technique_common>
</optics></camera></library_cameras><library_lights><light id="l"><technique_common><point>
<color>1 1 1</color></point></technique_common></light></library_lights>)");
  };
  EXPECT_NEAR(Area(Read("a.dae", with_twins(kTriangles))), 0.1 * std::hypot(0.2, 0.3) / 2, 1e-8);
  std::string beyond = kTriangles;
  beyond.replace(beyond.find("0 1 2"), 5, "0 1 7");
  EXPECT_THAT(Error("b.dae", with_twins(beyond)), HasSubstr("cannot read the whole mesh"));
}

TEST_F(MeshFile, TextMeshesLoadInAnyEncoding) {
  const std::string obj = "v 0 0 0\nv 0.1 0 0\nv 0 0.2 0.3\nf 1 2 3\n";
  for (const auto& [extension, text] : {std::pair(".obj", obj),
                                        {".stl", "solid\n" + kFacet + "endsolid\n"},
                                        {".dae", Collada(kTriangles, kInstance)}}) {
    std::string little = "\xFF\xFE";
    std::string big = "\xFE\xFF";
    for (const char c : text) {
      little += {c, '\0'};
      big += {'\0', c};
    }
    int count = 0;
    for (const std::string& bytes : {little, big, little.substr(2), "\xEF\xBB\xBF" + text}) {
      EXPECT_NEAR(Area(Read(std::to_string(++count) + extension, bytes)),
                  0.1 * std::hypot(0.2, 0.3) / 2, 1e-8);
    }
  }
  EXPECT_EQ(Read("comment.obj", "#\xE9\x81\n" + obj).triangles.size(), 1);
}

}  // namespace
}  // namespace nearmiss::test

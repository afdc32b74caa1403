#include <gmock/gmock.h>

#include <BRepBuilderAPI_MakeEdge.hxx>
#include <BRepPrimAPI_MakeBox.hxx>
#include <BRepPrimAPI_MakeCylinder.hxx>
#include <BRepPrimAPI_MakeSphere.hxx>
#include <BRepPrimAPI_MakeTorus.hxx>
#include <BRep_Builder.hxx>
#include <Interface_Static.hxx>
#include <STEPControl_Writer.hxx>
#include <TopoDS_Compound.hxx>
#include <numbers>

#include "model/geometry/mesh.h"
#include "model/io/inputs.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

using testing::HasSubstr;

class Step : public testing::Test {
 protected:
  /// `shape` is in millimetres, and the file in `unit`.
  std::string Export(const TopoDS_Shape& shape, const char* unit = "MM") {
    const STEPControl_Writer registers_the_parameters;
    Interface_Static::SetCVal("write.step.unit", unit);
    Interface_Static::SetIVal("write.step.assembly", 1);
    STEPControl_Writer writer;
    writer.Transfer(shape, STEPControl_AsIs);
    writer.Write((scratch.path() / "out.step").c_str());
    return Inputs({}).Read(scratch.path() / "out.step", {});
  }

  Campaign Load(const std::string& step, const std::string& keys = "") {
    scratch.Write("pièce 1.STP", step);
    return scratch.Load(
        "[[robot]]\nname = 'r'\ndh = [{ limits = [0, 1] }]\n[[obstacle]]\nname = "
        "'part'\nmesh = 'pièce 1.STP'\n" +
        keys);
  }

  Scratch scratch;
};

const TriangleMesh& PartOf(const Campaign& campaign) {
  return *std::get<Mesh>(campaign.cell.bodies[0].truth[0].geometry).data;
}

TEST_F(Step, AssembliesKeepTheirPlacementsInEveryUnit) {
  const TopoDS_Shape rod = BRepPrimAPI_MakeCylinder(50, 300);
  const TopoDS_Shape box = BRepPrimAPI_MakeBox(100, 200, 300);
  gp_Trsf turn;
  turn.SetRotation(gp::OZ(), std::numbers::pi / 2);
  turn.SetTranslationPart({-1000, 0, 0});
  gp_Trsf lift;
  lift.SetTranslation(gp_Vec(0, 500, 2000));
  const BRep_Builder builder;
  TopoDS_Compound inner;
  TopoDS_Compound outer;
  builder.MakeCompound(inner);
  builder.MakeCompound(outer);
  builder.Add(inner, box.Moved(turn));
  builder.Add(inner, rod);
  builder.Add(outer, inner.Moved(lift));
  builder.Add(outer, box.Moved(lift.Inverted()));
  for (const char* unit : {"MM", "M", "INCH"}) {
    const std::string text = Export(outer, unit);
    ASSERT_THAT(text, HasSubstr("NEXT_ASSEMBLY_USAGE_OCCURRENCE"));
    const Campaign campaign = Load(text);
    Eigen::AlignedBox3d bounds;
    for (const Eigen::Vector3d& p : PartOf(campaign).vertices) bounds.extend(p);
    EXPECT_LT((bounds.min() - Eigen::Vector3d(-1.2, -0.5, -2)).norm(), 1e-9) << unit;
    EXPECT_LT((bounds.max() - Eigen::Vector3d(0.1, 0.6, 2.3)).norm(), 1e-9) << unit;
    EXPECT_THAT(FindComponents(PartOf(campaign)),
                testing::AllOf(testing::SizeIs(3),
                               testing::Each(testing::Field(&Component::oriented, true))));
    EXPECT_THAT(campaign.resolved_text, HasSubstr("cad_tolerance = 0.0001"));
  }
}

TEST_F(Step, CurvedSolidsAreClosedAndWithinTheTolerance) {
  for (const double ring : {0.0, 0.1}) {
    const TopoDS_Shape shape =
        ring == 0 ? BRepPrimAPI_MakeSphere(30).Shape() : BRepPrimAPI_MakeTorus(100, 30).Shape();
    for (const double tolerance : {5e-4, 5e-5}) {
      const Campaign campaign = Load(Export(shape), "cad_tolerance = " + std::to_string(tolerance));
      const TriangleMesh& mesh = PartOf(campaign);
      double worst = 0;
      for (const Triangle& t : mesh.triangles) {
        for (int i = 0; i <= 6; ++i) {
          for (int j = 0; i + j <= 6; ++j) {
            const Eigen::Vector3d p = (i * mesh.vertices[t[0]] + j * mesh.vertices[t[1]] +
                                       (6 - i - j) * mesh.vertices[t[2]]) /
                                      6;
            worst = std::max(worst, std::abs(std::hypot(p.head<2>().norm() - ring, p.z()) - 0.03));
          }
        }
      }
      EXPECT_LE(worst, tolerance);
      EXPECT_GT(worst, tolerance / 10);
      EXPECT_THAT(FindComponents(mesh),
                  testing::ElementsAre(testing::Field(&Component::closed, true)));
    }
  }
}

TEST_F(Step, AWireIsNotLostInSilence) {
  const BRep_Builder builder;
  TopoDS_Compound both;
  builder.MakeCompound(both);
  builder.Add(both, BRepPrimAPI_MakeBox(100, 200, 300));
  const auto warning = testing::Contains(HasSubstr("curves and points"));
  EXPECT_THAT(Load(Export(both)).warnings, testing::Not(warning));
  builder.Add(both, BRepBuilderAPI_MakeEdge(gp_Pnt(0, 0, 400), gp_Pnt(0, 0, 900)));
  EXPECT_THAT(Load(Export(both)).warnings, warning);
}

TEST_F(Step, NoFaceIsLostInSilence) {
  const std::string good = Export(BRepPrimAPI_MakeBox(100, 200, 300));
  const auto spoilt = [&](std::string_view old, std::string_view with) {
    return std::string(good).replace(good.find(old), old.size(), with);
  };
  const std::size_t shell = good.find("(#", good.find("CLOSED_SHELL"));
  for (const std::string& text : {good.substr(0, good.size() / 2), spoilt("PLANE(", "PLAIN("),
                                  spoilt("ADVANCED_FACE(", "ADVANCED_FAKE("),
                                  spoilt("EDGE_LOOP('',(#", "EDGE_LOOP('',(#9999"),
                                  spoilt("MANIFOLD_SOLID_BREP", "TESSELLATED_SOLID"),
                                  spoilt("SI_UNIT(.MILLI.", "SI_UNIT(.MILE."),
                                  std::string(good).erase(shell + 1, good.find(',', shell) - shell),
                                  std::string("END-ISO-10303-21;")}) {
    EXPECT_THAT(ErrorOf([&] { Load(text); }), HasSubstr("pièce 1.STP: "));
  }
}

}  // namespace
}  // namespace nearmiss::test

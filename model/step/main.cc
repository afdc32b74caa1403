// nearmiss-step FILE TOLERANCE: prints a STEP file's faces as an OBJ mesh in metres. It is a
// program of its own, so that Open CASCADE neither slows nearmiss's start nor takes it down on a
// bad file. It fails, with the cause on stderr, rather than leave out a face.

#include <fmt/core.h>
#include <unistd.h>

#include <BRepAdaptor_Surface.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRepTools.hxx>
#include <BRep_Tool.hxx>
#include <Interface_Check.hxx>
#include <Interface_CheckIterator.hxx>
#include <Poly_Triangulation.hxx>
#include <STEPConstruct_ExternRefs.hxx>
#include <STEPControl_Reader.hxx>
#include <StepData_StepModel.hxx>
#include <StepShape_FaceSurface.hxx>
#include <TColStd_SequenceOfAsciiString.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>

namespace {

constexpr double kMillimetresPerMetre = 1000;  // Open CASCADE converts every file to millimetres.
constexpr double kAngularDeflection = 0.5;     // Radians; keeps small holes round.
constexpr int kMostRefinements = 4;

void RequireNoFailure(const Interface_CheckIterator& checks, const StepData_StepModel& model) {
  for (checks.Start(); checks.More(); checks.Next()) {
    const Interface_Check& check = *checks.Value();
    if (!check.HasFailed()) continue;
    const std::string type = check.HasEntity() ? check.Entity()->DynamicType()->Name() : "";
    // Flaws in colours, names and dates are common, and cost no geometry.
    if (type.starts_with("StepVisual_") || type.starts_with("StepAP2") ||
        type.starts_with("StepDimTol_") ||
        (type.starts_with("StepBasic_") && type.find("Unit") == std::string::npos)) {
      continue;
    }
    throw std::runtime_error(
        check.HasEntity()
            ? fmt::format("entity #{}: {}", model.IdentLabel(check.Entity()), check.CFail(1))
            : check.CFail(1));
  }
}

TopoDS_Shape ReadShape(const char* file) {
  STEPControl_Reader reader;
  if (reader.ReadFile(file) != IFSelect_RetDone) throw std::runtime_error("it is not valid STEP");
  const Handle(StepData_StepModel) model = reader.StepModel();
  RequireNoFailure(reader.WS()->ModelCheckList(), *model);
  STEPConstruct_ExternRefs references(reader.WS());
  references.LoadExternRefs();
  if (references.NbExternRefs() > 0) throw std::runtime_error("its parts are in other files");
  TColStd_SequenceOfAsciiString lengths;
  TColStd_SequenceOfAsciiString angles;
  TColStd_SequenceOfAsciiString solid_angles;
  reader.FileUnits(lengths, angles, solid_angles);
  if (lengths.IsEmpty()) throw std::runtime_error("it names no unit of length");

  reader.TransferRoots();
  const Handle(Transfer_TransientProcess) process =
      reader.WS()->TransferReader()->TransientProcess();
  RequireNoFailure(process->CheckList(Standard_True), *model);
  for (int i = 1; i <= model->NbEntities(); ++i) {
    const Handle(Standard_Transient)& entity = model->Value(i);
    if (entity->IsKind(STANDARD_TYPE(StepShape_FaceSurface)) &&
        TransferBRep::ShapeResult(process, entity).IsNull()) {
      throw std::runtime_error(
          fmt::format("face #{} would be left out", model->IdentLabel(entity)));
    }
  }
  return reader.OneShape();
}

/// The furthest that the surface lies from its triangles' planes, at their centres and mid-edges.
double Sag(const TopoDS_Face& face) {
  TopLoc_Location location;
  const Handle(Poly_Triangulation) mesh = BRep_Tool::Triangulation(face, location);
  if (mesh.IsNull() || mesh->NbTriangles() == 0) return INFINITY;
  const BRepAdaptor_Surface surface(face, Standard_False);
  if (surface.GetType() == GeomAbs_Plane) return 0;
  double sag = 0;
  for (int i = 1; i <= mesh->NbTriangles(); ++i) {
    std::array<gp_XYZ, 3> p;
    std::array<gp_XY, 3> uv;
    for (int k = 0; k < 3; ++k) {
      p[k] = mesh->Node(mesh->Triangle(i)(k + 1)).Transformed(location).XYZ();
      uv[k] = mesh->UVNode(mesh->Triangle(i)(k + 1)).XY();
    }
    const gp_XYZ normal = (p[1] - p[0]).Crossed(p[2] - p[0]);
    if (normal.Modulus() <= Precision::SquareConfusion()) continue;
    for (const gp_XY& at : {(uv[0] + uv[1] + uv[2]) / 3, (uv[0] + uv[1]) / 2, (uv[1] + uv[2]) / 2,
                            (uv[2] + uv[0]) / 2}) {
      const gp_XYZ offset = surface.Value(at.X(), at.Y()).XYZ() - p[0];
      sag = std::max(sag, std::abs(offset.Dot(normal)) / normal.Modulus());
    }
  }
  return sag;
}

/// The mesher takes its deflection as an aim, and may miss it.
void Tessellate(const TopoDS_Shape& shape, double tolerance) {
  double sag = 0;
  double aim = tolerance;
  for (int attempt = 0; attempt <= kMostRefinements; ++attempt, aim /= 2) {
    BRepTools::Clean(shape);
    const BRepMesh_IncrementalMesh mesher(shape, aim, Standard_False, kAngularDeflection);
    sag = 0;
    for (TopExp_Explorer face(shape, TopAbs_FACE); face.More(); face.Next()) {
      sag = std::max(sag, Sag(TopoDS::Face(face.Current())));
    }
    if (sag <= tolerance) return;
  }
  throw std::runtime_error(std::isinf(sag) ? "one of its faces cannot be tessellated"
                                           : fmt::format("its triangles stay {:.3g} mm from its "
                                                         "surface, beyond cad_tolerance",
                                                         sag));
}

class ObjWriter {
 public:
  explicit ObjWriter(std::FILE* out) : out_(out) {}

  /// Returns whether the faces enclose a volume.
  bool Add(TopExp_Explorer faces) {
    std::map<std::pair<int, int>, int> edges;
    for (; faces.More(); faces.Next()) {
      const TopoDS_Face& face = TopoDS::Face(faces.Current());
      TopLoc_Location location;
      const Handle(Poly_Triangulation) mesh = BRep_Tool::Triangulation(face, location);
      const bool is_mirrored = location.Transformation().IsNegative();
      for (int i = 1; i <= mesh->NbTriangles(); ++i) {
        std::array<int, 3> v{};
        for (int k = 0; k < 3; ++k) {
          v[k] = Vertex(mesh->Node(mesh->Triangle(i)(k + 1)).Transformed(location));
        }
        if ((face.Orientation() == TopAbs_REVERSED) != is_mirrored) std::swap(v[1], v[2]);
        if (v[0] == v[1] || v[1] == v[2] || v[2] == v[0]) continue;  // At a pole.
        fmt::print(out_, "f {} {} {}\n", v[0], v[1], v[2]);
        for (int k = 0; k < 3; ++k) ++edges[std::minmax(v[k], v[(k + 1) % 3])];
      }
    }
    return std::ranges::all_of(edges, [](const auto& edge) { return edge.second % 2 == 0; });
  }

 private:
  /// Faces take the points on their common edge from one list, so equal points are equal doubles.
  int Vertex(const gp_Pnt& p) {
    const std::array<double, 3> metres = {
        p.X() / kMillimetresPerMetre, p.Y() / kMillimetresPerMetre, p.Z() / kMillimetresPerMetre};
    const auto [entry, is_new] = numbers_.try_emplace(metres, numbers_.size() + 1);
    if (is_new) fmt::print(out_, "v {} {} {}\n", metres[0], metres[1], metres[2]);
    return entry->second;
  }

  std::FILE* out_;
  std::map<std::array<double, 3>, int> numbers_;
};

void Convert(const char* file, double tolerance, std::FILE* out) {
  const TopoDS_Shape shape = ReadShape(file);
  if (shape.IsNull() || !TopExp_Explorer(shape, TopAbs_FACE).More()) {
    throw std::runtime_error("it has no faces");
  }
  Tessellate(shape, tolerance * kMillimetresPerMetre);
  ObjWriter writer(out);
  int open = 0;
  for (TopExp_Explorer solid(shape, TopAbs_SOLID); solid.More(); solid.Next()) {
    open += writer.Add({solid.Current(), TopAbs_FACE}) ? 0 : 1;
  }
  writer.Add({shape, TopAbs_FACE, TopAbs_SOLID});
  if (TopExp_Explorer(shape, TopAbs_EDGE, TopAbs_FACE).More() ||
      TopExp_Explorer(shape, TopAbs_VERTEX, TopAbs_EDGE).More()) {
    fmt::print(stderr, "its curves and points that belong to no face are left out\n");
  }
  if (open > 0) {
    fmt::print(stderr, "{} of its solids have gaps, so they count as surfaces; repair them\n",
               open);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::runtime_error("usage: nearmiss-step FILE TOLERANCE_IN_METRES");
    // Open CASCADE writes its remarks to stdout.
    std::FILE* const out = fdopen(dup(STDOUT_FILENO), "w");
    if (out == nullptr || std::freopen("/dev/null", "w", stdout) == nullptr) return 1;
    Convert(argv[1], std::stod(argv[2]), out);
    return std::fclose(out) == 0 ? 0 : 1;
  } catch (const Standard_Failure& failure) {
    std::fprintf(stderr, "Open CASCADE failed: %s\n", failure.GetMessageString());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}

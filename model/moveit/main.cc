// nearmiss-moveit FILE NAME: prints, as an OBJ mesh, what MoveIt's geometric_shapes makes of a mesh
// file whose name in the URDF is NAME, and nothing if it makes nothing of it. It is a program of
// its own because that library brings in curl, log4cxx and a Python, which must stay out of the
// processes of our library's users.

#include <fmt/core.h>
#include <geometric_shapes/mesh_operations.h>

#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>
#include <stdexcept>

namespace {

void PrintMesh(const char* file, const char* name) {
  std::ostringstream buffer;
  if (!(buffer << std::ifstream(file, std::ios::binary).rdbuf())) {
    throw std::runtime_error("cannot read the file");
  }
  const std::string bytes = buffer.str();
  // MoveIt hands over the bytes alone, so the files beside this one must not be found by chance.
  std::filesystem::current_path("/");
  const std::unique_ptr<const shapes::Mesh> mesh(
      shapes::createMeshFromBinary(bytes.data(), bytes.size(), name));
  if (!mesh) return;
  for (std::size_t i = 0; i < mesh->vertex_count; ++i) {
    const double* const p = mesh->vertices + 3 * i;
    fmt::print("v {} {} {}\n", p[0], p[1], p[2]);
  }
  for (std::size_t i = 0; i < mesh->triangle_count; ++i) {
    const unsigned* const corners = mesh->triangles + 3 * i;
    fmt::print("f {} {} {}\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::runtime_error("usage: nearmiss-moveit FILE NAME");
    PrintMesh(argv[1], argv[2]);
    return std::fflush(stdout) == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

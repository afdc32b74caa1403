#include "model/io/inputs.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <functional>
#include <system_error>

#include "model/cell/mesh.h"
#include "model/io/mesh_file.h"
#include "model/io/plausibility.h"
#include "model/io/text.h"

namespace nearmiss {
namespace {

/// Windows takes .STL for .stl, so files that come from there often name the other.
std::string PathRemedy(const std::filesystem::path& file) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(file.parent_path() / ".", error);
       !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name != file.filename() && Lowercase(name) == Lowercase(file.filename().string())) {
      return fmt::format("the file there is spelt \"{}\"", name);
    }
  }
  return "check the path";
}

void ForEachBlock(const std::filesystem::path& file, const Place& named_at,
                  const std::function<void(std::string_view)>& take) {
  const auto fail = [&](const std::string& cause) {
    throw InputError(named_at, fmt::format("cannot read \"{}\": {}; {}", file.string(), cause,
                                           PathRemedy(file)));
  };
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) {
    fail(error ? error.message() : "it is not a regular file");
  }
  std::ifstream stream(file, std::ios::binary);
  std::string block(1U << 16U, '\0');
  while (stream) {
    stream.read(block.data(), std::ssize(block));
    take({block.data(), static_cast<std::size_t>(stream.gcount())});
  }
  if (!stream.eof()) fail(std::generic_category().message(errno));
}

}  // namespace

std::string Sha256OfFile(const std::filesystem::path& file, const Place& named_at) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free);
  const auto require = [](int status) {
    if (status != 1) throw std::runtime_error("OpenSSL could not compute a SHA-256 hash");
  };
  require(EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr));
  ForEachBlock(file, named_at, [&](std::string_view block) {
    require(EVP_DigestUpdate(context.get(), block.data(), block.size()));
  });
  std::array<unsigned char, 32> digest{};
  require(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

void CheckFileSize(const std::filesystem::path& file, std::uintmax_t most_bytes) {
  std::error_code unreadable;
  const std::uintmax_t size = std::filesystem::file_size(file, unreadable);
  if (unreadable || size <= most_bytes) return;
  throw InputError({file.string()},
                   fmt::format("the file has {} bytes, and the limit for its kind is {} MiB; check "
                               "that it is the right one, or split it",
                               size, most_bytes >> 20U));
}

std::string Inputs::Read(const std::filesystem::path& file, const Place& named_at,
                         std::uintmax_t most_bytes) {
  CheckFileSize(file, most_bytes);
  Record(file, named_at);
  std::string bytes;
  ForEachBlock(file, named_at, [&](std::string_view block) { bytes += block; });
  return bytes;
}

std::string Inputs::ReadText(const std::filesystem::path& file, const Place& named_at,
                             std::uintmax_t most_bytes) {
  std::string bytes = Read(file, named_at, most_bytes);
  if (HasUtf16Mark(bytes)) bytes = FromUtf16(bytes);
  if (bytes.find('\0') != std::string::npos) {
    throw InputError({file.string()}, "the file is binary or UTF-16; save it as UTF-8 text");
  }
  if (bytes.starts_with("version https://git-lfs")) {
    throw InputError({file.string()}, "this is a Git LFS pointer, not the file; run git lfs pull");
  }
  // Neither toml++ nor yaml-cpp takes a lone CR as the end of a line.
  for (std::size_t at = bytes.find('\r'); at != std::string::npos; at = bytes.find('\r', at + 1)) {
    if (bytes[at + 1] != '\n') bytes[at] = '\n';
  }
  const bool is_ascii = std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; });
  if (is_ascii) return bytes;
  return AsUtf8(WithoutByteOrderMark(bytes));
}

void Inputs::Record(const std::filesystem::path& file, const Place& named_at) {
  const std::string path = Relative(file);
  if (std::ranges::count(files_, path, &InputFile::path) == 0) {
    files_.push_back({path, Sha256OfFile(file, named_at)});
  }
}

Mesh Inputs::LoadMesh(const std::filesystem::path& file, const Eigen::Vector3d& scale,
                      const Place& named_at, double cad_tolerance) {
  if ((scale.array() == 0).any()) {
    throw InputError(named_at, "a scale of 0 flattens the mesh; give factors other than 0");
  }
  Mesh& mesh = meshes_[{Relative(file), scale.x(), scale.y(), scale.z(), cad_tolerance}];
  if (mesh.data) return mesh;
  TriangleMesh soup =
      ReadMeshFile(file, named_at, *this, cad_tolerance / scale.cwiseAbs().maxCoeff());
  for (Eigen::Vector3d& p : soup.vertices) {
    p = p.cwiseProduct(scale);
    if (!(p.array().abs() <= kLargestLength).all()) {
      throw InputError({file.string()},
                       fmt::format("a vertex lies at ({}, {}, {}) m; expected finite coordinates "
                                   "within {} m, so check the file and its scale",
                                   p.x(), p.y(), p.z(), kLargestLength));
    }
  }
  mesh = {std::make_shared<TriangleMesh>(Weld(soup)), file.filename().string()};
  constexpr double kMillimetre = 1e-3;
  if (const double extent = ExtentOf(*mesh.data); scale.cwiseAbs().maxCoeff() <= kMillimetre &&
                                                  (extent < 3 * kMillimetre || IsStepFile(file))) {
    Warn(named_at, fmt::format("with its scale, \"{}\" is {:.2g} mm across, so it looks to be in "
                               "metres already; if it is, remove the scale",
                               mesh.source, extent / kMillimetre));
  }
  return mesh;
}

void Inputs::Warn(const Place& place, std::string_view message) {
  std::string warning = place.Say(message);
  if (warned_.insert(warning).second) warnings_.push_back(std::move(warning));
}

std::string Inputs::Relative(const std::filesystem::path& file) const {
  std::error_code error;
  const auto relative = std::filesystem::proximate(file, folder_.empty() ? "." : folder_, error);
  return (error ? file : relative).string();
}

}  // namespace nearmiss

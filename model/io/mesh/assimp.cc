#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/core.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <mutex>
#include <span>

#include "base/files.h"
#include "base/text.h"
#include "model/io/encoding.h"
#include "model/io/mesh/mesh_file.h"
#include "model/io/mesh/polygon.h"

namespace nearmiss {
namespace {

/// Notes the files that an import opens, so that a glTF file's buffers are hashed too.
class WatchedFiles : public Assimp::DefaultIOSystem {
 public:
  explicit WatchedFiles(std::vector<std::string>& opened) : opened_(opened) {}

  /// From now on, assimp gets this text when it opens the file.
  void Substitute(const std::string& file, std::string text) { texts_[file] = std::move(text); }

  Assimp::IOStream* Open(const char* file, const char* mode) override {
    if (const auto found = texts_.find(file); found != texts_.end()) {
      const std::string& text = found->second;
      return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(text.data()),
                                        text.size());
    }
    Assimp::IOStream* stream = DefaultIOSystem::Open(file, mode);
    if (stream != nullptr) opened_.emplace_back(file);
    return stream;
  }

 private:
  std::vector<std::string>& opened_;
  std::map<std::string, std::string> texts_;
};

/// Some faults make assimp skip geometry, say so only in its log, and report success. This listens
/// to the log, of which there is one for the process, while it lives.
class LossListener : public Assimp::LogStream {
 public:
  LossListener() {
    Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)->attachStream(this, kSeverities);
  }
  ~LossListener() override {
    Assimp::DefaultLogger::get()->detachStream(this, kSeverities);
    Assimp::DefaultLogger::kill();
  }
  LossListener(const LossListener&) = delete;
  LossListener& operator=(const LossListener&) = delete;

  void write(const char* message) override {
    const std::string_view text = message;
    for (const char* sign : {"Unable to find geometry", "Unable to resolve reference to instanced",
                             "out-of-range indices"}) {
      if (text.find(sign) != std::string_view::npos) loss_ = Trim(text.substr(text.find(':') + 1));
    }
  }

  [[nodiscard]] const std::string& loss() const { return loss_; }

 private:
  static constexpr unsigned kSeverities = Assimp::Logger::Warn | Assimp::Logger::Err;
  static inline std::mutex one_at_a_time;
  std::scoped_lock<std::mutex> lock_{one_at_a_time};
  std::string loss_;
};

/// Counts before anything is copied, since instances can multiply a small file without bound.
void CheckSize(const aiScene& scene, const aiNode& node, int depth, const Place& place,
               std::size_t& triangles) {
  if (depth > kDeepestNesting) {
    throw InputError(
        place, fmt::format("nodes nest more than {} deep; flatten the scene", kDeepestNesting));
  }
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& ai_mesh = *scene.mMeshes[index];
    for (const aiFace& face : std::span(ai_mesh.mFaces, ai_mesh.mNumFaces)) {
      CheckCornerCount(face.mNumIndices, place);
      triangles += std::max(face.mNumIndices, 3U) - 2;
    }
    CheckTriangleCount(triangles, place);
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
    CheckSize(scene, *child, depth + 1, place, triangles);
  }
}

/// F is the file's frame, P the parent node's and N this node's.
void AddNode(const aiScene& scene, const aiNode& node, const Eigen::Affine3d& X_FP,
             MeshContents& contents) {
  using RowMajor = Eigen::Matrix<ai_real, 4, 4, Eigen::RowMajor>;
  const Eigen::Affine3d X_PN(Eigen::Map<const RowMajor>(node.mTransformation[0]).cast<double>());
  const Eigen::Affine3d X_FN = X_FP * X_PN;
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& ai_mesh = *scene.mMeshes[index];
    const int first = static_cast<int>(contents.mesh.vertices.size());
    for (const aiVector3D& p : std::span(ai_mesh.mVertices, ai_mesh.mNumVertices)) {
      contents.mesh.vertices.emplace_back(X_FN * Eigen::Vector3d(p.x, p.y, p.z));
    }
    for (const aiFace& face : std::span(ai_mesh.mFaces, ai_mesh.mNumFaces)) {
      std::vector<int> corners(face.mIndices, face.mIndices + face.mNumIndices);
      for (int& corner : corners) corner += first;
      if (corners.size() < 3) ++contents.lines_and_points;
      AddPolygon(std::move(corners), contents.mesh);
    }
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
    AddNode(scene, *child, X_FN, contents);
  }
}

}  // namespace

MeshContents ImportWithAssimp(const std::filesystem::path& file, bool y_is_up, Inputs& inputs) {
  const Place place{file.string()};
  const LossListener listener;
  std::vector<std::string> opened;
  Assimp::Importer importer;
  auto files = std::make_unique<WatchedFiles>(opened);
  if (Lowercase(file.extension().string()) == ".dae") {
    std::string text = WithAsciiSyntax(inputs.Read(file, place), file.string());
    RequireText(text, file.string());
    files->Substitute(file.string(), std::move(text));
  }
  importer.SetIOHandler(files.release());
  // ROS applies a COLLADA file's unit, and ignores its up axis.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  // Validation refuses two cameras of one name, and within one call it comes before the removal.
  importer.SetPropertyInteger(AI_CONFIG_PP_RVC_FLAGS,
                              aiComponent_CAMERAS | aiComponent_LIGHTS | aiComponent_ANIMATIONS);
  const aiScene* scene = importer.ReadFile(file.string(), aiProcess_RemoveComponent);
  if (scene != nullptr) scene = importer.ApplyPostProcessing(aiProcess_ValidateDataStructure);
  if (scene == nullptr || !listener.loss().empty()) {
    throw InputError(place, fmt::format("cannot read the whole mesh ({}); export it again",
                                        scene ? listener.loss() : importer.GetErrorString()));
  }
  for (const std::string& name : opened) inputs.Record(name, place);

  Eigen::Affine3d X_FP = Eigen::Affine3d::Identity();
  if (y_is_up) X_FP.linear() << 1, 0, 0, 0, 0, -1, 0, 1, 0;
  MeshContents contents;
  if (scene->mRootNode == nullptr) return contents;
  std::size_t triangles = 0;
  CheckSize(*scene, *scene->mRootNode, 0, place, triangles);
  AddNode(*scene, *scene->mRootNode, X_FP, contents);
  return contents;
}

}  // namespace nearmiss

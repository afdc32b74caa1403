#include "model/io/campaign/robot_layout.h"

namespace nearmiss {
namespace {

/// An empty path stands for a mesh that no file holds.
std::vector<std::filesystem::path> MeshFilesOf(const LinkDescription& link, const Inputs& inputs) {
  std::vector<std::filesystem::path> files;
  for (const Shape& shape : link.shapes) {
    const auto* mesh = std::get_if<Mesh>(&shape.geometry);
    if (mesh == nullptr) continue;
    std::filesystem::path& file = files.emplace_back();
    for (const auto& [key, read] : inputs.meshes) {
      if (read.first.data == mesh->data)
        file = std::filesystem::absolute(inputs.Source(inputs.folder() / std::get<0>(key)));
    }
  }
  return files;
}

}  // namespace

std::shared_ptr<const ModelLayout> LayoutOf(const Setting& table, const MountedRobot& robot,
                                            const std::optional<ModelDescription>& model,
                                            const ModelEffects& effects) {
  auto layout = std::make_shared<ModelLayout>();
  if (const std::optional<Setting> file = table.Find("model"))
    layout->file = std::filesystem::absolute(table.inputs().Source(file->Path()));
  layout->X_WM = table.Pose();
  layout->links = robot.links;
  layout->dh_convention = robot.description.dh_convention;
  for (std::size_t i = 0; i < robot.drives.size(); ++i) {
    const JointDescription& joint = robot.description.joints[i];
    const Drive& drive = robot.drives[i];
    if (joint.motion != Motion::kFixed)
      layout->joints.push_back({joint.name, drive.joint, drive.multiplier, drive.offset});
  }
  if (!model) return layout;
  for (const LinkDescription& link : model->tree.links) {
    if (link.shapes.empty()) continue;
    ModelLayout::Carrier& carrier = layout->carriers.emplace_back(ModelLayout::Carrier{link.name});
    if (const auto placed = effects.placed.find(link.name); placed != effects.placed.end())
      std::tie(carrier.body, carrier.X_BL) = placed->second;
    carrier.meshes = MeshFilesOf(link, table.inputs());
  }
  return layout;
}

}  // namespace nearmiss

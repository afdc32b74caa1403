// Prints as JSON the true shapes of a campaign, and where they are in random configurations.
// Arguments: the campaign file, the number of configurations.

#include <cstdio>
#include <random>
#include <string>

#include "harness/load/campaign_file.h"
#include "oracles/exact/kinematics.h"

namespace nearmiss {
namespace {

void PrintNumbers(const Eigen::VectorXd& numbers) {
  std::printf("[");
  for (int i = 0; i < numbers.size(); ++i) std::printf("%s%.17g", i == 0 ? "" : ",", numbers[i]);
  std::printf("]");
}

template <class Items, class Print>
void PrintList(const Items& items, Print print) {
  std::printf("[");
  for (const auto& item : items) {
    if (&item != &*items.begin()) std::printf(",");
    print(item);
  }
  std::printf("]");
}

void PrintGeometry(const Shape& shape) {
  const auto primitive = [](const char* type, const Eigen::Vector3d& half_sizes) {
    std::printf(R"({"type":"%s","size":)", type);
    PrintNumbers(half_sizes);
  };
  std::visit(Overloaded{[&](const Sphere& s) {
                          primitive("sphere", {s.radius, 0, 0});
                        },
                        [&](const Capsule& c) {
                          primitive("capsule", {c.radius, c.length / 2, 0});
                        },
                        [&](const Cylinder& c) {
                          primitive("cylinder", {c.radius, c.length / 2, 0});
                        },
                        [&](const Box& box) { primitive("box", box.size / 2); },
                        [&](const Mesh& mesh) {
                          std::printf(R"({"type":"mesh","vertices":)");
                          PrintList(mesh.data->vertices, PrintNumbers);
                        }},
             shape.geometry);
  std::printf("}");
}

void PrintCell(const Cell& cell, int count) {
  std::mt19937_64 random(count);
  std::vector<std::vector<double>> configurations(count);
  std::vector<std::vector<Eigen::Isometry3d>> X_WL(count);
  for (int i = 0; i < count; ++i) {
    for (const Joint& joint : cell.joints)
      configurations[i].push_back(std::uniform_real_distribution(joint.lower, joint.upper)(random));
    exact::PlaceLinks(cell, configurations[i], X_WL[i]);
  }
  std::printf(R"({"joints":)");
  PrintList(cell.joints, [](const Joint& joint) {
    std::printf(R"(["%s",%.17g,%.17g])", joint.name.c_str(), joint.lower, joint.upper);
  });
  std::printf(R"(,"q":)");
  PrintList(configurations, [](const std::vector<double>& q) {
    PrintNumbers(Eigen::Map<const Eigen::VectorXd>(q.data(), std::ssize(q)));
  });
  std::printf(R"(,"pairs":)");
  PrintList(cell.pairs, [](const Pair& pair) {
    std::printf("[%d,%d,%s]", pair.a, pair.b, pair.excluded ? "true" : "false");
  });
  std::printf(R"(,"bodies":)");
  PrintList(cell.bodies, [&](const Body& body) {
    std::printf(R"({"name":"%s","shapes":)", body.name.c_str());
    PrintList(body.truth, PrintGeometry);
    std::printf(R"(,"X_BG":)");
    PrintList(body.truth, [](const Shape& shape) { PrintNumbers(shape.X_BG.matrix().reshaped()); });
    std::printf(R"(,"X_WB":)");
    PrintList(X_WL, [&](const auto& poses) { PrintNumbers(poses[body.link].matrix().reshaped()); });
    std::printf("}");
  });
  std::printf("}\n");
}

}  // namespace
}  // namespace nearmiss

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  nearmiss::PrintCell(nearmiss::ReadCampaign(arguments[1], {}).front().cell,
                      std::stoi(arguments[2]));
  return 0;
} catch (const std::exception& error) {
  (void)std::fputs(error.what(), stderr);
  return 2;
}

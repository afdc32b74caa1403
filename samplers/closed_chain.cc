#include "samplers/closed_chain.h"

#include <stdexcept>

#include "base/supervision.h"
#include "samplers/steering.h"

namespace nearmiss {
namespace {

// Fifty times as many as a campaign gets, when it is read, to close its chain once.
constexpr int kMostChainStarts = 1'000'000;
constexpr int kStartsAroundPair = 64;

}  // namespace

std::vector<bool> ChainJoints(const Cell& cell) {
  std::vector<bool> joints(cell.joints.size());
  for (const SecondGrasp& grasp : cell.second_grasps) {
    const std::vector<bool> own = JointsBetween(cell, cell.bodies[grasp.body].link, grasp.holder);
    for (std::size_t j = 0; j < own.size(); ++j) joints[j] = joints[j] || own[j];
  }
  return joints;
}

std::vector<bool> WithChain(const Cell& cell, std::vector<bool> joints) {
  const std::vector<bool> chain = ChainJoints(cell);
  bool meets = false;
  for (std::size_t j = 0; j < joints.size(); ++j) meets = meets || (joints[j] && chain[j]);
  for (std::size_t j = 0; j < joints.size() && meets; ++j) joints[j] = joints[j] || chain[j];
  return joints;
}

bool CloseChain(const Cell& cell, std::vector<double>& q, std::vector<bool> locked) {
  if (cell.second_grasps.empty()) return true;
  Steering steering(cell);
  if (!locked.empty()) steering.Lock(std::move(locked));
  return steering.Close(q);
}

void DrawOnChain(const Cell& cell, RandomStream& random, std::vector<double>& q) {
  for (int start = 0; start < kMostChainStarts; ++start) {
    random.Draw(cell.joints, q);
    if (CloseChain(cell, q)) return;
    ThrowIfCancelled();
  }
  throw std::runtime_error("no configuration was found in which both arms hold their payload");
}

std::optional<std::vector<double>> CloseAroundPair(const Cell& cell, int pair,
                                                   std::vector<double> q) {
  const std::vector<bool> locked = JointsBetween(cell, cell.bodies[cell.pairs[pair].a].link,
                                                 cell.bodies[cell.pairs[pair].b].link);
  RandomStream random(0, 0, pair);
  for (int start = 0; start < kStartsAroundPair; ++start) {
    if (CloseChain(cell, q, locked)) return q;
    for (std::size_t j = 0; j < q.size(); ++j) {
      if (!locked[j]) q[j] = ValueAt(cell.joints[j], random.Next());
    }
  }
  return std::nullopt;
}

}  // namespace nearmiss

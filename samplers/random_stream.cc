#include "samplers/random_stream.h"

#include <Random123/philox.h>

#include <algorithm>
#include <numbers>

namespace nearmiss {

double RandomStream::Next() {
  const std::uint64_t word = drawn_ % words_.size();
  if (word == 0) {
    const auto block = r123::Philox4x64()({{item_, drawn_, 0, 0}}, {{key_[0], key_[1]}});
    std::copy(block.begin(), block.end(), words_.begin());
  }
  ++drawn_;
  return static_cast<double>(words_[word] >> 11U) * 0x1p-53;
}

void RandomStream::Draw(const std::vector<Joint>& joints, std::vector<double>& q) {
  q.clear();
  for (const Joint& joint : joints) q.push_back(ValueAt(joint, Next()));
}

Eigen::Vector3d RandomStream::Direction() {
  const double z = Between(-1, 1);
  const double angle = Between(0, 2 * std::numbers::pi);
  return {std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z};
}

}  // namespace nearmiss

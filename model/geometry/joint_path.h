#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace nearmiss {

/// A motion that is linear in the joints between its knots, and at rest before and after them.
struct JointPath {
  std::vector<double> times;   ///< Rising strictly.
  std::vector<double> values;  ///< One configuration for each time.

  [[nodiscard]] std::size_t joints() const { return values.size() / times.size(); }
  [[nodiscard]] std::span<const double> Knot(std::size_t i) const {
    return std::span(values).subspan(i * joints(), joints());
  }
  [[nodiscard]] std::span<const double> Last() const { return Knot(times.size() - 1); }

  void Add(double time, std::span<const double> q) {
    times.push_back(time);
    values.insert(values.end(), q.begin(), q.end());
  }

  /// The last knot at or before `time`, or else the first.
  [[nodiscard]] std::size_t KnotBefore(double time) const {
    return std::upper_bound(times.begin() + 1, times.end(), time) - times.begin() - 1;
  }

  void At(double time, std::vector<double>& q) const {
    const std::size_t i = KnotBefore(time);
    const std::span<const double> from = Knot(i);
    q.assign(from.begin(), from.end());
    if (i + 1 == times.size() || time <= times[i]) return;
    const std::span<const double> to = Knot(i + 1);
    const double share = (time - times[i]) / (times[i + 1] - times[i]);
    for (std::size_t j = 0; j < q.size(); ++j) q[j] += share * (to[j] - from[j]);
  }
};

}  // namespace nearmiss

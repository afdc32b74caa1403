#pragma once

namespace nearmiss {

/// What a directed sampler may ask of the oracle and the checker.
class Probe {
 public:
  virtual ~Probe() = default;
};

}  // namespace nearmiss

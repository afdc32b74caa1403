// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "model/cell/cell.h"
#include "oracles/api/envelope.h"

namespace nearmiss {

/// Configurations, one after the other.
struct Configurations {
  std::span<const double> values;
  std::size_t joints = 1;

  [[nodiscard]] std::size_t size() const { return values.size() / joints; }
  [[nodiscard]] std::span<const double> operator[](std::size_t i) const {
    return values.subspan(i * joints, joints);
  }
};

/// What the oracle or a checker says of one configuration in one envelope.
struct Reading {
  bool raised = false;  ///< A hazard, from the oracle; an alarm, from a checker.
  double distance = 0;  ///< The least over the pairs, less δ or the allowance in the worst case.
  int pair = kNone;     ///< The first with that distance; kNone if the distance is capped.
  bool failed = false;  ///< The checker crashed, hung or answered nonsense; the rest means nothing.
};

/// A checker's answers for a batch. Reset allocates only to grow.
class CheckerAnswers {
 public:
  void Reset(std::size_t configurations, std::size_t pairs) {
    words_ = (pairs + kWordBits - 1) / kWordBits;
    readings_.assign(configurations, {});
    flags_.assign(configurations * kEnvelopes.size() * words_, 0);
  }

  [[nodiscard]] Reading& at(std::size_t i, Envelope envelope) { return readings_[i][envelope]; }
  [[nodiscard]] const Reading& at(std::size_t i, Envelope envelope) const {
    return readings_[i][envelope];
  }

  /// Raises the alarm, on account of `pair`.
  void Flag(std::size_t i, Envelope envelope, std::size_t pair) {
    at(i, envelope).raised = true;
    flags_[Row(i, envelope) + pair / kWordBits] |= std::uint64_t{1} << pair % kWordBits;
  }

  [[nodiscard]] bool IsFlagged(std::size_t i, Envelope envelope, std::size_t pair) const {
    return (flags_[Row(i, envelope) + pair / kWordBits] >> pair % kWordBits & 1U) != 0;
  }

  /// Calls `visit(pair)` in ascending order.
  template <class Visit>
  void ForEachFlagged(std::size_t i, Envelope envelope, Visit visit) const {
    for (std::size_t word = 0; word < words_; ++word) {
      for (std::uint64_t bits = flags_[Row(i, envelope) + word]; bits != 0; bits &= bits - 1) {
        visit(static_cast<int>(word * kWordBits) + std::countr_zero(bits));
      }
    }
  }

 private:
  static constexpr std::size_t kWordBits = 64;

  [[nodiscard]] std::size_t Row(std::size_t i, Envelope envelope) const {
    return (i * kEnvelopes.size() + envelope) * words_;
  }

  std::size_t words_ = 0;
  std::vector<PerEnvelope<Reading>> readings_;
  std::vector<std::uint64_t> flags_;
};

}  // namespace nearmiss

// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <string>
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
  bool failed =
      false;  ///< The checker crashed, hung or gave an invalid answer; the rest means nothing.
};

/// A checker's answers for a batch. Reset allocates only to grow.
class CheckerAnswers {
 public:
  void Reset(std::size_t configurations, std::size_t pairs) {
    words_ = (pairs + kWordBits - 1) / kWordBits;
    readings_.assign(configurations, {});
    flags_.assign(configurations * kEnvelopes.size() * words_, 0);
    failures_.clear();
    latencies.clear();
    for (Asides& asides : asides_) asides.clear();
  }

  /// Notes that the checker gave no usable answer, and how.
  void Fail(std::size_t i, std::string how) {
    readings_[i].fill({false, std::numeric_limits<double>::quiet_NaN(), kNone, true});
    std::fill_n(flags_.data() + Row(i, kNominal), kEnvelopes.size() * words_, 0);
    for (const Envelope envelope : kEnvelopes) SetAsides(i, envelope, {});
    failures_[i] = std::move(how);
  }
  [[nodiscard]] const std::map<std::size_t, std::string>& failures() const { return failures_; }

  /// Takes one envelope's answer from a row of `other`, which has as many pairs.
  void Copy(std::size_t i, Envelope envelope, const CheckerAnswers& other, std::size_t row,
            Envelope from) {
    at(i, envelope) = other.at(row, from);
    std::copy_n(other.flags_.data() + other.Row(row, from), words_,
                flags_.data() + Row(i, envelope));
    SetAsides(i, envelope, other.AsidesOf(row, from));
    if (const auto failure = other.failures_.find(row); failure != other.failures_.end()) {
      failures_[i] = failure->second;
    }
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

  /// What an answer says of two bodies, a <= b, without flagging a pair. If they are a pair, it is
  /// their distance. If not, it is an alarm that is on no pair.
  struct Aside {
    int a;
    int b;
    double distance;
    bool is_alarm;
  };

  void AddAside(std::size_t i, Envelope envelope, const Aside& aside) {
    if (asides_.size() <= Slot(i, envelope)) asides_.resize(Slot(i, envelope) + 1);
    asides_[Slot(i, envelope)].push_back(aside);
  }

  [[nodiscard]] std::span<const Aside> AsidesOf(std::size_t i, Envelope envelope) const {
    if (asides_.size() <= Slot(i, envelope)) return {};
    return asides_[Slot(i, envelope)];
  }

  /// The seconds that one-configuration calls took, from a checker that times itself.
  std::vector<double> latencies;

 private:
  static constexpr std::size_t kWordBits = 64;

  using Asides = std::vector<Aside>;

  [[nodiscard]] static std::size_t Slot(std::size_t i, Envelope envelope) {
    return i * kEnvelopes.size() + envelope;
  }
  [[nodiscard]] std::size_t Row(std::size_t i, Envelope envelope) const {
    return Slot(i, envelope) * words_;
  }

  void SetAsides(std::size_t i, Envelope envelope, std::span<const Aside> asides) {
    if (asides.empty() && asides_.size() <= Slot(i, envelope)) return;
    Asides copy(asides.begin(), asides.end());  // They may be our own.
    asides_.resize(std::max(asides_.size(), Slot(i, envelope) + 1));
    asides_[Slot(i, envelope)] = std::move(copy);
  }

  std::size_t words_ = 0;
  std::vector<PerEnvelope<Reading>> readings_;
  std::vector<std::uint64_t> flags_;
  std::map<std::size_t, std::string> failures_;
  std::vector<Asides> asides_;  ///< By slot, as far as the last that has had any.
};

}  // namespace nearmiss

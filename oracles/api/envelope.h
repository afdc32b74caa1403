// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <limits>

namespace nearmiss {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Indexes a PerEnvelope.
enum Envelope : std::uint8_t { kNominal, kWorstCase };
constexpr std::array kEnvelopes = {kNominal, kWorstCase};

template <class T>
using PerEnvelope = std::array<T, kEnvelopes.size()>;

/// The name in logs and summaries.
[[nodiscard]] constexpr const char* NameOf(Envelope envelope) {
  return envelope == kNominal ? "nominal" : "worst_case";
}

}  // namespace nearmiss

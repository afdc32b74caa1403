#pragma once

#include <functional>

#include "oracles/api/checker.h"

// Each wraps a sound checker in a fault of code.

namespace nearmiss::test {

using CheckerPointer = std::unique_ptr<Checker>;

/// It does not flag a pair where `is_blind(q, pair)`. Its distances give no hint of that.
CheckerPointer Blinded(CheckerPointer inner,
                       std::function<bool(std::span<const double>, int)> is_blind);

/// It checks `q` as `distort(q, previous)` leaves it, where `previous` was asked about last.
CheckerPointer Distorted(CheckerPointer inner,
                         std::function<void(std::span<double>, std::span<const double>)> distort);

/// No fault, but it says only yes or no, as the plainest of users' checkers does.
CheckerPointer YesOrNo(CheckerPointer inner);

}  // namespace nearmiss::test

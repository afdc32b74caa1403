#pragma once

#include "reports/record/run_record.h"

namespace nearmiss {

/// A finding's witness, judged again.
struct Replayed {
  enum class Status : std::uint8_t {
    kMissed,
    kFixed,        ///< The pair is a hazard, and the checker now flags it.
    kNoHazard,     ///< The truth, clearance or deflection has changed.
    kUnchecked,    ///< The pair is now allowed, or a body is gone: nothing shows it to be safe.
    kFailed,       ///< The checker gave no usable answer.
    kNotRepeated,  ///< The checker is right this time, though nothing has changed.
  };

  Finding logged;
  Status status = Status::kUnchecked;
  Cause cause = Cause::kModel;  ///< If it is missed.
  bool masked = false;
  double true_distance = 0;
  double deflection = 0;
  double checker_distance = 0;  ///< Infinite without a model; NaN if it gives none.
  double margin = 0;
  std::array<std::array<double, 3>, 2> points{};  ///< In the order of the log's bodies.
  std::string failure = {};
  /// Empty if `checker_distance` is of the finding's own pair. Otherwise the checker gave only its
  /// least, and this has the names of that pair, or is "" if it named none.
  std::optional<std::string> distance_of = {};

  [[nodiscard]] bool Stands() const {
    return status != Status::kFixed && status != Status::kNoHazard;
  }
};

}  // namespace nearmiss

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/stopwatch.h"

namespace nearmiss {

/// Shows on stderr how far a run is: a bar on a terminal, and otherwise a line now and then.
class Progress {
 public:
  explicit Progress(std::int64_t planned);
  /// Takes the bar off the terminal.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void Update(std::int64_t done, std::int64_t misses, std::optional<double> seconds_left = {});
  /// Prints a line that stays.
  void Say(const std::string& line) const;

 private:
  std::int64_t planned_;
  bool on_terminal_;
  Stopwatch clock_;
  double next_time_ = 0;
};

}  // namespace nearmiss

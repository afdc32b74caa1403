#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/control.h"
#include "base/stopwatch.h"

namespace nearmiss::cli {

/// The program's side of a command while it works: it takes the signals, and shows progress and
/// warnings on stderr. A terminal gets a line that is drawn anew four times a second. Anything else
/// gets a line now and then while samples are judged.
///
/// The first SIGINT, SIGTERM or SIGHUP stops the work, and a second ends the program.
class Console {
 public:
  Console();
  /// Takes the line off the terminal.
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  [[nodiscard]] Control control();

 private:
  void Hear(const Progress& progress);
  void Watch();
  void Draw();
  void Clear();

  const bool on_terminal_;
  const Stopwatch clock_;
  std::mutex mutex_;  ///< For all that follows, and stderr.
  std::condition_variable ended_;
  bool has_ended_ = false;
  Progress progress_;
  bool is_drawn_ = false;
  double next_line_time_ = 0;
  std::thread watcher_;
};

}  // namespace nearmiss::cli

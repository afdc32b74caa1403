#include "base/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "base/figures.h"

namespace nearmiss {
namespace {

constexpr double kBarInterval = 0.1;  // Seconds.
constexpr double kLineInterval = 5;   // Seconds; it grows with the run, to keep CI logs short.
constexpr int kBarWidth = 20;
constexpr const char* kClearLine = "\r\x1b[K";

std::size_t TerminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::int64_t planned)
    : planned_(planned), on_terminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (on_terminal_) std::cerr << kClearLine << std::flush;
}

void Progress::Say(const std::string& line) const {
  std::cerr << (on_terminal_ ? kClearLine : "") + line + "\n";
}

void Progress::Update(std::int64_t done, std::int64_t misses, std::optional<double> seconds_left) {
  if (done == 0) return;
  const double now = clock_.Seconds();
  if (now < next_time_ && done < planned_) return;
  next_time_ = now + (on_terminal_ ? kBarInterval : std::max(kLineInterval, now / 10));
  const double share = static_cast<double>(done) / static_cast<double>(planned_);
  const double rate = static_cast<double>(done) / now;
  const std::string text = fmt::format(
      "{:3.0f}%  {} of {}  {}/s  {} left  {} missed", std::floor(100 * share), FormatCount(done),
      FormatCount(planned_), FormatCount(std::llround(rate)),
      FormatTime(std::round(seconds_left.value_or(static_cast<double>(planned_ - done) / rate))),
      FormatCount(misses));
  if (!on_terminal_) {
    std::cerr << text + "\n";
    return;
  }
  const std::string filled(static_cast<std::size_t>(share * kBarWidth), '#');
  std::cerr << kClearLine + fmt::format("[{:-<{}}] {}", filled, kBarWidth, text)
                                .substr(0, TerminalWidth() - 1)
            << std::flush;
}

}  // namespace nearmiss

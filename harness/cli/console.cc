#include "harness/cli/console.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <iostream>
#include <utility>

#include "base/quoting.h"
#include "harness/cli/command_line.h"

namespace nearmiss::cli {

namespace {

constexpr std::chrono::milliseconds kTick(250);
constexpr int kTicksToUnwind = 2;
constexpr double kLineInterval = 5;  // Seconds; it grows with the run, to keep CI logs short.
constexpr int kBarWidth = 20;
constexpr const char* kClearLine = "\r\x1b[K";

std::atomic<bool> stop_requested = false;

void TakeSignals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stop_requested = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signal, &action, nullptr);
  }
  // A closed pipe or a size limit must fail a write, not end the program without its files.
  action.sa_handler = SIG_IGN;
  action.sa_flags = 0;
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaction(signal, &action, nullptr);
}

std::size_t TerminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console() : on_terminal_(isatty(STDERR_FILENO) == 1), watcher_([this] { Watch(); }) {
  TakeSignals();
}

Console::~Console() {
  {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    Clear();
  }
  ended_.notify_one();
  watcher_.join();
}

Control Console::control() {
  const auto warn = [this](const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    Clear();
    std::cerr << "warning: " + Printable(warning) + "\n";
  };
  return {&stop_requested, [this](const Progress& progress) { Hear(progress); }, warn};
}

void Console::Hear(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  progress_ = progress;
  const double now = clock_.Seconds();
  if (on_terminal_ || progress.detail.empty() || (now < next_line_time_ && progress.share < 1))
    return;
  next_line_time_ = now + std::max(kLineInterval, now / 10);
  std::cerr << fmt::format("{:3.0f}%  {}\n", std::floor(100 * progress.share.value_or(0)),
                           progress.detail);
}

void Console::Watch() {
  std::unique_lock lock(mutex_);
  int ticks_since_stop = 0;
  while (!ended_.wait_for(lock, kTick, [&] { return has_ended_; })) {
    if (on_terminal_) Draw();
    // The work may be in a library's call, which knows nothing of the stop.
    if (!stop_requested || progress_.keeps_work || ++ticks_since_stop <= kTicksToUnwind) continue;
    Clear();
    std::cerr << "error: " << Cancelled().what() << "\n";
    _exit(kExitUnfinished);
  }
}

void Console::Draw() {
  std::string text = progress_.detail.empty()
                         ? fmt::format("{}  {:.0f} s", progress_.step, clock_.Seconds())
                         : progress_.detail;
  if (const std::optional<double>& share = progress_.share) {
    const std::string filled(static_cast<std::size_t>(std::clamp(*share, 0.0, 1.0) * kBarWidth),
                             '#');
    text = fmt::format("[{:-<{}}] {:3.0f}%  {}", filled, kBarWidth, std::floor(100 * *share), text);
  }
  std::cerr << kClearLine + text.substr(0, TerminalWidth() - 1);
  is_drawn_ = true;
}

void Console::Clear() {
  if (std::exchange(is_drawn_, false)) std::cerr << kClearLine;
}

}  // namespace nearmiss::cli

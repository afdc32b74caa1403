#include "base/orphan_guard.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <bitset>
#include <csignal>
#include <cstdlib>

#include "base/child_process.h"

namespace nearmiss {

namespace {

constexpr int kMostProcessIds = 1 << 22;  // Linux's PID_MAX_LIMIT.

[[noreturn]] void Guard(int channel) {
  setsid();
  for (const int stop : {SIGINT, SIGTERM, SIGHUP}) std::signal(stop, SIG_IGN);
  dup2(channel, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  // It may be forked from a busy program, so it must not allocate.
  static std::bitset<kMostProcessIds> groups;
  for (int group = 0; ReadExactly(STDIN_FILENO, &group, sizeof group);) {
    groups[std::abs(group)] = group > 0;
  }
  for (int group = 2; group < kMostProcessIds; ++group) {
    if (groups[group]) kill(-group, SIGKILL);
  }
  _exit(0);
}

/// Returns the descriptor that writes to it, or -1: a run can do without.
int ForkGuard() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return -1;
  const int between = fork();  // Twice, so that it is not ours to wait for.
  if (between == 0) {
    if (fork() == 0) Guard(ends[1]);
    _exit(0);
  }
  close(ends[1]);
  if (between > 0) Reap(between);
  return ends[0];
}

int GuardChannel() {
  static const int channel = ForkGuard();
  return channel;
}

void TellGuard(int group) { send(GuardChannel(), &group, sizeof group, MSG_NOSIGNAL); }

}  // namespace

void StartGuard() { GuardChannel(); }
void GuardGroup(int group) { TellGuard(group); }
void ReleaseGroup(int group) { TellGuard(-group); }

}  // namespace nearmiss

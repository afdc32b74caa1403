#pragma once

#include <functional>
#include <mutex>
#include <optional>

namespace nearmiss {

/// An idle copy of this program, from which children are forked. A child forked from a busy program
/// would inherit the locks that its other threads held, and wait for them for ever. Thread-safe.
class ForkServer {
 public:
  /// Call it while no other thread is at work. Each child runs `serve` on the memory as it is now,
  /// with no other thread and no TBB, and talks over the descriptor that it is given.
  /// @throws std::system_error if it cannot be started.
  explicit ForkServer(const std::function<void(int channel)>& serve);
  ~ForkServer();
  ForkServer(const ForkServer&) = delete;
  ForkServer& operator=(const ForkServer&) = delete;

  /// Returns the id of a child that leads its own process group. Its stdout and stderr go to
  /// `errors`, as does the text of an exception.
  /// @throws std::runtime_error if it cannot be started.
  [[nodiscard]] int Fork(int channel, int errors);

  // Only the server can wait for its children.

  /// It is then still to be reaped.
  [[nodiscard]] bool HasEnded(int child);
  /// Waits for its end, and returns its wait status.
  int Reap(int child);

  struct Request;

 private:
  /// Empty if the server has gone.
  std::optional<int> Ask(const Request& request);

  std::mutex mutex_;
  int id_ = -1;
  int socket_ = -1;
};

/// As ForkServer::HasEnded, for a child of the calling process.
[[nodiscard]] bool HasEnded(int child);

}  // namespace nearmiss

#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fork_server.h"
#include "base/input_error.h"

namespace nearmiss {

/// Third-party code, in a process of its own, where a crash or a hang harms nothing. It has its
/// own process group, so that Ctrl-C reaches only us. An instance serves one thread at a time.
class ChildProcess {
 public:
  /// Runs a command in `folder`, without a shell, and talks to its stdin and stdout.
  /// If `channel` is another descriptor than stdout, it answers there, and its stdout goes with its
  /// stderr.
  /// @throws std::runtime_error if it cannot be started.
  ChildProcess(const std::vector<std::string>& command, const std::filesystem::path& folder,
               int channel = 1);

  /// Talks to a new child of the server. Its stdout goes with its stderr.
  explicit ChildProcess(std::shared_ptr<ForkServer> server);

  /// Closes its input, gives it a second to end, and then kills its group.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Queues bytes. They go out while a read waits, so neither side can block the other.
  void Send(std::string_view bytes);

  // A read is empty if the child ended, or took over `timeout` seconds; then call Stop.

  /// Without its line end. A line of over a megabyte is cut there.
  [[nodiscard]] std::optional<std::string> ReadLine(double timeout);
  [[nodiscard]] std::optional<std::string> Read(std::size_t bytes, double timeout);

  /// Whether it has written anything that was not read.
  [[nodiscard]] bool HasUnread();
  [[nodiscard]] bool timed_out() const { return timed_out_; }

  /// Kills it, and says why the last read failed, as a clause: "crashed (Segmentation fault)".
  std::string Stop();
  /// The end of what it wrote to stderr.
  [[nodiscard]] const std::string& errors() const { return errors_; }

 private:
  /// Moves whatever bytes can move, after waiting for up to this long.
  void Exchange(int milliseconds);
  [[nodiscard]] bool Await(const std::function<bool()>& is_ready, double timeout);
  [[nodiscard]] std::string Take(std::size_t bytes);
  /// Whether it ended by itself within the time. It is then still to be reaped.
  bool Ends(double timeout);
  /// Returns its wait status.
  int Kill();

  std::shared_ptr<ForkServer> server_;  ///< Its parent, unless we are.
  int id_ = -1;
  int input_ = -1;
  int output_ = -1;
  int error_output_ = -1;
  std::string unsent_;
  std::size_t sent_ = 0;
  std::string unread_;
  std::size_t taken_ = 0;
  std::string errors_;
  bool timed_out_ = false;
  double last_timeout_ = 0;
};

// For blocking descriptors. Both are false on an error, as when the other side has gone.
[[nodiscard]] bool ReadExactly(int channel, void* bytes, std::size_t size);
[[nodiscard]] bool WriteExactly(int channel, const void* bytes, std::size_t size);

/// A clause on how a child failed, followed by the end of its stderr.
[[nodiscard]] std::string WithErrors(const std::string& how, const ChildProcess& child);

/// The clause alone, from a text that WithErrors made. Logs store the two as one.
[[nodiscard]] std::string WithoutErrors(const std::string& text);

struct ToolOutput {
  bool succeeded = false;
  std::string out;
  std::string err;  ///< Its last lines, as one; or how it ended, if it said nothing.
};

/// Runs a program that converts the file at `input`, without a shell. Empty if it is not installed.
/// @throws InputError if it runs for more than `seconds`, or prints more than `most_bytes`.
[[nodiscard]] std::optional<ToolOutput> RunTool(const std::vector<std::string>& command,
                                                const Place& input, int seconds,
                                                std::size_t most_bytes);

/// One of the programs that are installed with nearmiss: beside this program, or beside the library
/// that holds this code, or in that library's ../bin. Failing those, its name, for the PATH.
[[nodiscard]] std::string OwnProgram(const std::string& name);

/// Waits for a child of this process to end, and returns its wait status.
int Reap(int child);

}  // namespace nearmiss

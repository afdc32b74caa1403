#include "base/tool.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/supervision.h"
#include "base/text.h"

namespace nearmiss {
namespace {

constexpr std::size_t kLongestComplaint = 600;

class ToolPipe {
 public:
  ToolPipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    }
  }
  ~ToolPipe() {
    for (const int end : ends_) {
      if (end >= 0) close(end);
    }
  }
  ToolPipe(const ToolPipe&) = delete;
  ToolPipe& operator=(const ToolPipe&) = delete;

  [[nodiscard]] int write_end() const { return ends_[1]; }
  /// Closes the other end, so that reading ends when the child does.
  [[nodiscard]] int ReadEndOnly() {
    close(std::exchange(ends_[1], -1));
    return ends_[0];
  }

 private:
  std::array<int, 2> ends_{};
};

int SpawnTool(std::vector<std::string> command, const ToolPipe& out, const ToolPipe& err,
              pid_t& child) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out.write_end(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.write_end(), STDERR_FILENO);
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// Whether both streams ended within the limits.
bool Drain(std::array<pollfd, 2> streams, int seconds, std::size_t most_bytes, ToolOutput& output) {
  constexpr int kPollMilliseconds = 200;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  std::string block(1U << 16U, '\0');
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    if (IsStopped() || std::chrono::steady_clock::now() > deadline ||
        output.out.size() + output.err.size() > most_bytes) {
      return false;
    }
    if (poll(streams.data(), streams.size(), kPollMilliseconds) <= 0) continue;
    for (const auto& [stream, text] :
         {std::pair(&streams.front(), &output.out), std::pair(&streams.back(), &output.err)}) {
      if (stream->revents == 0) continue;
      const ssize_t count = read(stream->fd, block.data(), block.size());
      if (count > 0) text->append(block.data(), count);
      if (count == 0 || (count < 0 && errno != EINTR)) stream->fd = -1;
    }
  }
  return true;
}

}  // namespace

std::string OwnProgram(const std::string& name) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  std::vector<fs::path> folders = {fs::read_symlink("/proc/self/exe", unknown).parent_path()};
  if (Dl_info library{}; dladdr(&kLongestComplaint, &library) != 0) {
    const fs::path folder = fs::path(library.dli_fname).parent_path();
    folders.insert(folders.end(), {folder, folder / "../bin"});
  }
  for (const fs::path& folder : folders) {
    if (folder.is_absolute() && fs::exists(folder / name, unknown)) return folder / name;
  }
  return name;
}

int Reap(int child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::optional<ToolOutput> RunTool(const std::vector<std::string>& command, const Place& input,
                                  int seconds, std::size_t most_bytes) {
  ToolPipe out;
  ToolPipe err;
  pid_t child = 0;
  const int error = SpawnTool(command, out, err, child);
  if (error == ENOENT) return std::nullopt;
  if (error != 0) {
    throw InputError(input, fmt::format("cannot run {}: {}; check how it is installed", command[0],
                                        std::generic_category().message(error)));
  }
  ToolOutput output;
  const bool ended = Drain({{{out.ReadEndOnly(), POLLIN, 0}, {err.ReadEndOnly(), POLLIN, 0}}},
                           seconds, most_bytes, output);
  if (!ended) kill(child, SIGKILL);
  const int status = Reap(child);
  ThrowIfStopped();
  if (!ended) {
    throw InputError(input, fmt::format("{} ran for more than {} s, or printed more than {} MiB; "
                                        "convert the file beforehand",
                                        command[0], seconds, most_bytes >> 20U));
  }
  output.succeeded = status == 0;
  output.err.erase(0, output.err.size() - std::min(output.err.size(), kLongestComplaint));
  output.err = std::string(Trim(output.err));
  std::ranges::replace(output.err, '\n', ' ');
  if (output.err.empty() && !output.succeeded) {
    output.err = WIFSIGNALED(status) ? fmt::format("it crashed, with signal {}", WTERMSIG(status))
                                     : fmt::format("it ended with exit {}", WEXITSTATUS(status));
  }
  return output;
}

}  // namespace nearmiss

#include "base/child_process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>
#include <utility>

#include "base/orphan_guard.h"
#include "base/stopwatch.h"
#include "base/supervision.h"
#include "base/text.h"
#include "base/transformed.h"

namespace nearmiss {

namespace {

constexpr std::size_t kLongestLine = 1U << 20U;
constexpr std::size_t kErrorsKept = 2000;
constexpr double kSecondsToEnd = 1;

void Close(int& descriptor) {
  if (descriptor >= 0) close(std::exchange(descriptor, -1));
}

/// Two connected descriptors, which close with it unless they are taken.
struct Link {
  /// A socket goes both ways. A command gets pipes, so that it can open /dev/stdin and its like.
  explicit Link(bool is_socket) {
    std::array<int, 2> ends{};
    if ((is_socket ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())
                   : pipe2(ends.data(), O_CLOEXEC)) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
    }
    ours = ends[0];
    theirs = ends[1];
  }
  ~Link() {
    Close(ours);
    Close(theirs);
  }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  int ours;
  int theirs;
};

/// Starts a command, whose descriptors and folder `arrange` sets. Returns the error's number, or 0.
int Spawn(const std::vector<std::string>& command, const posix_spawnattr_t* attributes,
          pid_t& child, const std::function<void(posix_spawn_file_actions_t*)>& arrange) {
  std::vector<char*> words =
      Transformed(command, [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  arrange(&actions);
  const int error = posix_spawnp(&child, words[0], &actions, attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// Appends what there is to read, and closes the descriptor at its end.
void Drain(int& descriptor, std::string& text) {
  std::array<char, 1U << 16U> buffer;
  const ssize_t size = read(descriptor, buffer.data(), buffer.size());
  if (size > 0) {
    text.append(buffer.data(), size);
  } else if (size == 0 || errno != EINTR) {
    Close(descriptor);
  }
}

/// As write, but a reader that has gone is an error and never a signal.
ssize_t SendSome(int descriptor, std::string_view bytes) {
  sigset_t broken_pipe;
  sigset_t before;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  const ssize_t size = write(descriptor, bytes.data(), bytes.size());
  const int error = errno;
  const timespec at_once{};
  if (size < std::ssize(bytes)) sigtimedwait(&broken_pipe, nullptr, &at_once);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = error;
  return size;
}

constexpr std::size_t kLongestComplaint = 600;

/// Whether both streams ended within the limits.
bool DrainBoth(int& out, int& err, int seconds, std::size_t most_bytes, ToolOutput& output) {
  constexpr int kPollMilliseconds = 200;
  const Stopwatch clock;
  while (out >= 0 || err >= 0) {
    if (IsStopped() || clock.Seconds() > seconds ||
        output.out.size() + output.err.size() > most_bytes)
      return false;
    std::array waits = {pollfd{out, POLLIN, 0}, pollfd{err, POLLIN, 0}};
    if (poll(waits.data(), waits.size(), kPollMilliseconds) <= 0) continue;
    if (waits[0].revents != 0) Drain(out, output.out);
    if (waits[1].revents != 0) Drain(err, output.err);
  }
  return true;
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& command,
                           const std::filesystem::path& folder, int channel) {
  StartGuard();
  Link input(false);
  std::swap(input.ours, input.theirs);
  Link output(false);
  Link errors(false);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&ignored_here, signal);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  const int error = Spawn(command, &attributes, id_, [&](posix_spawn_file_actions_t* actions) {
    posix_spawn_file_actions_adddup2(actions, input.theirs, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(actions, errors.theirs, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(actions, errors.theirs, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(actions, output.theirs, channel);
    if (!folder.empty()) posix_spawn_file_actions_addchdir_np(actions, folder.c_str());
  });
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + command.front());
  }
  input_ = std::exchange(input.ours, -1);
  output_ = std::exchange(output.ours, -1);
  error_output_ = std::exchange(errors.ours, -1);
  fcntl(input_, F_SETFL, O_NONBLOCK);
  GuardGroup(id_);
}

ChildProcess::ChildProcess(std::shared_ptr<ForkServer> server) : server_(std::move(server)) {
  StartGuard();
  Link channel(true);
  Link errors(false);
  id_ = server_->Fork(channel.theirs, errors.theirs);
  input_ = fcntl(channel.ours, F_DUPFD_CLOEXEC, 0);
  output_ = std::exchange(channel.ours, -1);
  error_output_ = std::exchange(errors.ours, -1);
  fcntl(input_, F_SETFL, O_NONBLOCK);
  GuardGroup(id_);
}

ChildProcess::~ChildProcess() {
  if (id_ > 0) {
    shutdown(input_, SHUT_WR);
    Close(input_);
    Ends(kSecondsToEnd);
    Kill();
  }
  for (int* descriptor : {&input_, &output_, &error_output_}) Close(*descriptor);
}

void ChildProcess::Send(std::string_view bytes) {
  unsent_.erase(0, std::exchange(sent_, 0));
  unsent_ += bytes;
}

void ChildProcess::Exchange(int milliseconds) {
  if (input_ >= 0 && sent_ < unsent_.size()) {
    const ssize_t size = SendSome(input_, std::string_view(unsent_).substr(sent_));
    if (size >= 0) {
      sent_ += size;
    } else if (errno != EAGAIN && errno != EINTR) {
      Close(input_);
    }
  }
  std::array<pollfd, 3> waits = {pollfd{output_, POLLIN, 0}, pollfd{error_output_, POLLIN, 0},
                                 pollfd{sent_ < unsent_.size() ? input_ : -1, POLLOUT, 0}};
  if (poll(waits.data(), waits.size(), milliseconds) <= 0) return;
  if (waits[0].revents != 0) {
    unread_.erase(0, std::exchange(taken_, 0));
    Drain(output_, unread_);
  }
  if (waits[1].revents != 0) {
    Drain(error_output_, errors_);
    if (errors_.size() > kErrorsKept) errors_.erase(0, errors_.size() - kErrorsKept);
  }
}

bool ChildProcess::Await(const std::function<bool()>& is_ready, double timeout) {
  // The wait is counted in slices, so that time in which the job was suspended is not a hang.
  constexpr int kSliceMilliseconds = 100;
  double waited = 0;
  while (!is_ready()) {
    ThrowIfStopped();
    if (output_ < 0) return false;
    if (waited > timeout) {
      timed_out_ = true;
      last_timeout_ = timeout;
      return false;
    }
    const Stopwatch slice;
    Exchange(kSliceMilliseconds);
    waited += std::min(slice.Seconds(), 2e-3 * kSliceMilliseconds);
  }
  return true;
}

std::string ChildProcess::Take(std::size_t bytes) {
  return unread_.substr(std::exchange(taken_, taken_ + bytes), bytes);
}

std::optional<std::string> ChildProcess::ReadLine(double timeout) {
  std::size_t end = 0;
  const auto has_line = [&] {
    end = unread_.find('\n', taken_);
    return end != std::string::npos || unread_.size() - taken_ >= kLongestLine;
  };
  if (!Await(has_line, timeout)) return std::nullopt;
  if (end == std::string::npos) return Take(kLongestLine);
  std::string line = Take(end + 1 - taken_);
  line.resize(line.size() - (line.ends_with("\r\n") ? 2 : 1));
  return line;
}

std::optional<std::string> ChildProcess::Read(std::size_t bytes, double timeout) {
  if (!Await([&] { return unread_.size() - taken_ >= bytes; }, timeout)) return std::nullopt;
  return Take(bytes);
}

bool ChildProcess::HasUnread() {
  if (taken_ == unread_.size()) Exchange(0);
  return taken_ < unread_.size();
}

bool ChildProcess::Ends(double timeout) {
  const Stopwatch clock;
  for (;;) {
    if (server_ ? server_->HasEnded(id_) : HasEnded(id_)) return true;
    if (clock.Seconds() > timeout) return false;
    taken_ = unread_.size();
    Exchange(1);
  }
}

int ChildProcess::Kill() {
  kill(-id_, SIGKILL);
  ReleaseGroup(id_);
  const int id = std::exchange(id_, -1);
  return server_ ? server_->Reap(id) : Reap(id);
}

std::string ChildProcess::Stop() {
  if (id_ < 0) return "was stopped";
  const bool has_ended = !timed_out_ && output_ < 0 && Ends(kSecondsToEnd);
  const int status = Kill();
  // A pipe holds this many reads at most; a process that left the group could write for ever.
  for (int read = 0; read < 16 && error_output_ >= 0; ++read) Exchange(0);
  if (timed_out_) return fmt::format("gave no answer in {:g} s", last_timeout_);
  if (!has_ended) return "closed its output";
  if (!WIFSIGNALED(status)) return fmt::format("exited with code {}", WEXITSTATUS(status));
  const char* signal = sigdescr_np(WTERMSIG(status));
  return fmt::format("crashed ({})", signal != nullptr ? signal : "a signal");
}

bool ReadExactly(int channel, void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t more = read(channel, static_cast<char*>(bytes) + done, size - done);
    if (more == 0 || (more < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(more, 0);
  }
  return true;
}

bool WriteExactly(int channel, const void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t more = write(channel, static_cast<const char*>(bytes) + done, size - done);
    if (more < 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(more, 0);
  }
  return true;
}

constexpr const char* kErrorsHeading = ". Its stderr ends:\n";

std::string WithErrors(const std::string& how, const ChildProcess& child) {
  const std::size_t last = child.errors().find_last_not_of(" \r\n");
  if (last == std::string::npos) return how;
  return how + kErrorsHeading + child.errors().substr(0, last + 1);
}

std::string WithoutErrors(const std::string& text) {
  return text.substr(0, text.find(kErrorsHeading));
}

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
  Link out(false);
  Link err(false);
  pid_t child = 0;
  const int error = Spawn(command, nullptr, child, [&](posix_spawn_file_actions_t* actions) {
    posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(actions, out.theirs, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(actions, err.theirs, STDERR_FILENO);
  });
  if (error == ENOENT) return std::nullopt;
  if (error != 0) {
    throw InputError(input, fmt::format("cannot run {}: {}; check how it is installed", command[0],
                                        std::generic_category().message(error)));
  }
  Close(out.theirs);  // So that reading ends when the child does.
  Close(err.theirs);
  ToolOutput output;
  const bool ended = DrainBoth(out.ours, err.ours, seconds, most_bytes, output);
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

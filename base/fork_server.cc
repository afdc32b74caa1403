#include "base/fork_server.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <string>
#include <system_error>

#include "base/child_process.h"

namespace nearmiss {

struct ForkServer::Request {
  enum class Kind : std::uint8_t { kFork, kHasEnded, kReap };

  Kind kind = Kind::kFork;
  int child = 0;
  std::array<int, 2> descriptors = {};  ///< For kFork: the channel, and where errors go.
};

namespace {

using Request = ForkServer::Request;
using Serve = std::function<void(int)>;

constexpr int kChannel = 3;
constexpr std::size_t kDescriptorBytes = sizeof(Request::descriptors);

/// A request as a socket carries it: descriptors cross only beside the data.
struct Message {
  explicit Message(const Request& content) : request(content) {}
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;

  Request request;
  iovec data{&request, sizeof request};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(kDescriptorBytes)> control{};
  msghdr header{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

bool Send(int socket, const Request& request) {
  Message message(request);
  if (request.kind == Request::Kind::kFork) {
    const cmsghdr rights{CMSG_LEN(kDescriptorBytes), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(message.control.data(), &rights, sizeof rights);
    std::memcpy(&message.control[CMSG_LEN(0)], request.descriptors.data(), kDescriptorBytes);
  } else {
    message.header.msg_controllen = 0;
  }
  return TEMP_FAILURE_RETRY(sendmsg(socket, &message.header, MSG_NOSIGNAL)) > 0;
}

std::optional<Request> Receive(int socket) {
  Message message({});
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &message.header, 0)) <= 0) return std::nullopt;
  if ((message.header.msg_flags & MSG_CTRUNC) != 0) return std::nullopt;
  std::memcpy(message.request.descriptors.data(), &message.control[CMSG_LEN(0)], kDescriptorBytes);
  return message.request;
}

/// Leaves a forked process with a group of its own, and nothing else open: no pipe, and no lock.
void Detach(int channel, int errors) {
  setpgid(0, 0);
  dup2(errors, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  dup2(channel, kChannel);
  closefrom(kChannel + 1);
}

[[noreturn]] void RunChild(const Serve& serve) {
  try {
    serve(kChannel);
  } catch (const std::exception& error) {
    const std::string text = std::string(error.what()) + "\n";
    static_cast<void>(WriteExactly(STDERR_FILENO, text.data(), text.size()));
    _exit(1);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

/// Returns its id, or minus the error's number.
int ForkChild(const Serve& serve, int channel, int errors) {
  const int child = fork();
  if (child == 0) {
    Detach(channel, errors);
    RunChild(serve);
  }
  const int answer = child < 0 ? -errno : child;
  if (child > 0) setpgid(child, child);
  close(channel);
  close(errors);
  return answer;
}

int Answer(const Serve& serve, const Request& request) {
  if (request.kind == Request::Kind::kHasEnded) return HasEnded(request.child) ? 1 : 0;
  if (request.kind == Request::Kind::kReap) return Reap(request.child);
  return ForkChild(serve, request.descriptors[0], request.descriptors[1]);
}

[[noreturn]] void RunServer(const Serve& serve, int socket) {
  // A batch system signals every process of a job, and that must not pass for a crash.
  for (const int stop : {SIGINT, SIGTERM, SIGHUP}) std::signal(stop, SIG_IGN);
  for (const int fault : {SIGABRT, SIGBUS, SIGFPE, SIGSEGV}) std::signal(fault, SIG_DFL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  Detach(socket, open("/dev/null", O_WRONLY));
  while (const std::optional<Request> request = Receive(kChannel)) {
    const int answer = Answer(serve, *request);
    if (!WriteExactly(kChannel, &answer, sizeof answer)) break;
  }
  _exit(0);
}

}  // namespace

ForkServer::ForkServer(const Serve& serve) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  }
  std::fflush(nullptr);  // Or a child might write our buffers again.
  id_ = fork();
  if (id_ == 0) RunServer(serve, ends[1]);
  const int error = errno;
  close(ends[1]);
  socket_ = ends[0];
  if (id_ < 0) {
    close(socket_);
    throw std::system_error(error, std::generic_category(), "cannot fork");
  }
}

ForkServer::~ForkServer() {
  close(socket_);
  kill(id_, SIGKILL);
  nearmiss::Reap(id_);
}

int ForkServer::Fork(int channel, int errors) {
  const std::optional<int> child = Ask({.descriptors = {channel, errors}});
  if (!child) throw std::runtime_error("the process that starts it was killed");
  if (*child < 0) throw std::system_error(-*child, std::generic_category(), "cannot fork");
  return *child;
}

bool ForkServer::HasEnded(int child) { return Ask({Request::Kind::kHasEnded, child}) != 0; }

int ForkServer::Reap(int child) { return Ask({Request::Kind::kReap, child}).value_or(SIGKILL); }

std::optional<int> ForkServer::Ask(const Request& request) {
  const std::scoped_lock lock(mutex_);
  int answer = 0;
  if (!Send(socket_, request) || !ReadExactly(socket_, &answer, sizeof answer)) return std::nullopt;
  return answer;
}

bool HasEnded(int child) {
  siginfo_t state{};
  return waitid(P_PID, child, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

}  // namespace nearmiss

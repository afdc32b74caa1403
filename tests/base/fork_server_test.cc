#include "base/fork_server.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "base/child_process.h"

namespace nearmiss {
namespace {

constexpr double kTimeout = 20;

void Say(int channel, const std::string& line) {
  static_cast<void>(WriteExactly(channel, line.data(), line.size()));
}

TEST(ForkServer, AChildInheritsNoLockThatAnotherThreadHolds) {
  std::mutex mutex;
  const auto server = std::make_shared<ForkServer>([&](int channel) {
    const std::scoped_lock lock(mutex);
    Say(channel, "got it\n");
  });
  const std::scoped_lock held(mutex);
  auto answer =
      std::async(std::launch::async, [&] { return ChildProcess(server).ReadLine(kTimeout); });
  EXPECT_EQ(answer.get(), "got it");
}

TEST(ForkServer, EachChildHasItsOwnEndAndErrors) {
  const auto server = std::make_shared<ForkServer>([](int channel) {
    char order = 0;
    if (!ReadExactly(channel, &order, 1)) return;
    if (order == 'c') std::raise(SIGSEGV);
    throw std::runtime_error("no such order");
  });
  ChildProcess crashes(server);
  ChildProcess throws(server);
  crashes.Send("c");
  throws.Send("?");
  EXPECT_FALSE(throws.ReadLine(kTimeout));
  EXPECT_FALSE(crashes.ReadLine(kTimeout));
  EXPECT_EQ(crashes.Stop(), "crashed (Segmentation fault)");
  EXPECT_EQ(throws.Stop(), "exited with code 1");
  EXPECT_EQ(crashes.errors(), "");
  EXPECT_EQ(throws.errors(), "no such order\n");
}

TEST(ForkServer, ItsDeathIsAnErrorAndNoHang) {
  const auto server = std::make_shared<ForkServer>(
      [](int channel) { Say(channel, std::to_string(getppid()) + "\n"); });
  ChildProcess child(server);
  const int server_id = std::stoi(child.ReadLine(kTimeout).value_or(""));
  ASSERT_NE(server_id, getpid());
  kill(server_id, SIGKILL);
  EXPECT_THROW(ChildProcess{server}, std::runtime_error);
  EXPECT_FALSE(child.ReadLine(kTimeout));
  EXPECT_EQ(child.Stop(), "crashed (Killed)");
}

}  // namespace
}  // namespace nearmiss

#include <dlfcn.h>
#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "base/child_process.h"
#include "base/figures.h"
#include "base/transformed.h"
#include "harness/scenario/tested_monitor.h"
#include "oracles/api/nearmiss_monitor.h"

namespace nearmiss {
namespace {

const nearmiss_monitor& LoadMonitor(const std::filesystem::path& file) {
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  const auto get =
      reinterpret_cast<decltype(&nearmiss_get_monitor)>(dlsym(library, "nearmiss_get_monitor"));
  const nearmiss_monitor* monitor = get != nullptr ? get() : nullptr;
  if (monitor == nullptr) throw std::runtime_error("the library has no nearmiss_get_monitor");
  if (monitor->version < 1 || monitor->version > NEARMISS_MONITOR_VERSION) {
    throw std::runtime_error(fmt::format("the plugin's version is {}; expected 1 to {}",
                                         monitor->version, NEARMISS_MONITOR_VERSION));
  }
  if (monitor->create == nullptr || monitor->cycle == nullptr || monitor->destroy == nullptr) {
    throw std::runtime_error("the plugin lacks create, cycle or destroy");
  }
  return *monitor;
}

template <class Named>
std::vector<const char*> NamePointers(const std::vector<Named>& items) {
  return Transformed(items, [](const Named& item) { return item.name.c_str(); });
}

/// `fields` is at the comma before the first number of a cycle's line.
std::string AnswerCycle(const nearmiss_monitor& monitor, void* instance, const Cell& cell,
                        char* fields) {
  const std::size_t joints = cell.joints.size();
  std::vector<double> numbers;
  while (*fields == ',') numbers.push_back(std::strtod(fields + 1, &fields));
  const std::vector<std::int32_t> states(numbers.end() - std::ssize(cell.bodies), numbers.end());
  const nearmiss_monitor_input input{numbers[0], numbers[1], &numbers[2], &numbers[2 + joints],
                                     states.data()};
  std::vector<double> velocity(joints);
  nearmiss_monitor_answer answer{-1, std::nan(""), 0, velocity.data()};
  if (const int code = monitor.cycle(instance, &input, &answer); code != 0) {
    return fmt::format("error {}\n", code);
  }
  if (answer.level < 0 || answer.level >= std::ssize(kLevelNames)) {
    return fmt::format("level {}\n", answer.level);
  }
  return fmt::format("{},{}{}\n", kLevelNames[answer.level],
                     std::isfinite(answer.distance) ? fmt::format("{}", answer.distance) : "",
                     answer.backs_away != 0 ? fmt::format(",{}", JoinNumbers(velocity, ",")) : "");
}

}  // namespace

void ServeMonitorPlugin(const Cell& cell, const MotionSettings& settings,
                        const std::filesystem::path& folder, int channel) {
  std::filesystem::current_path(folder);
  const nearmiss_monitor& monitor = LoadMonitor(settings.source.library);
  const std::vector<const char*> joints = NamePointers(cell.joints);
  const std::vector<const char*> bodies = NamePointers(cell.bodies);
  const nearmiss_monitor_cell described{joints.size(),          joints.data(),
                                        bodies.size(),          bodies.data(),
                                        settings.monitor.cycle, settings.source.options.c_str()};
  std::unique_ptr<void, void (*)(void*)> instance(nullptr, monitor.destroy);
  FILE* input = fdopen(channel, "r");
  char* line = nullptr;
  for (std::size_t room = 0; input != nullptr && getline(&line, &room, input) > 0;) {
    constexpr std::string_view kCycle = "cycle";
    const std::string_view text = line;
    if (text.starts_with(kCycle)) {
      const std::string answer = AnswerCycle(monitor, instance.get(), cell, line + kCycle.size());
      if (!WriteExactly(channel, answer.data(), answer.size())) break;
    } else if (text.starts_with("begin")) {
      instance.reset();
      instance.reset(monitor.create(&described));
      if (!instance) throw std::runtime_error("the plugin's create returned NULL");
    } else if (monitor.reset != nullptr) {
      monitor.reset(instance.get());
    }
  }
  std::free(line);
}

}  // namespace nearmiss

#include "harness/scenario/tested_monitor.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/child_process.h"
#include "base/figures.h"
#include "base/text.h"
#include "model/io/table/joint_csv.h"
#include "oracles/api/nearmiss_monitor.h"

namespace nearmiss {
namespace {

constexpr std::size_t kMonitorErrorsShown = 300;

class RuntimeUnderTest final : public TestedMonitor {
 public:
  explicit RuntimeUnderTest(const runtime::Monitor& prototype) : prototype_(prototype) {}

  void Begin() override { monitor_ = std::make_unique<runtime::Monitor>(prototype_); }
  void Reset() override { monitor_->Reset(); }
  void Parked() override { monitor_->Parked(); }

  MonitorAnswer Cycle(double now, const runtime::Snapshot& snapshot) override {
    monitor_->Publish(snapshot);
    const runtime::Response& response = monitor_->Cycle(now);
    const bool is_of_pair = response.alarm == runtime::Alarm::kProximity;
    MonitorAnswer answer{response.level,    response.speed_scale, {},
                         response.distance, !is_of_pair,          response.event};
    if (response.backs_away) {
      answer.retreat.resize(snapshot.q.size());
      if (!monitor_->Retreat(answer.retreat)) answer.retreat.clear();
    }
    return answer;
  }

 private:
  const runtime::Monitor& prototype_;
  std::unique_ptr<runtime::Monitor> monitor_;
};

template <class Named>
std::string NamesLine(std::string line, const std::vector<Named>& items) {
  for (const Named& item : items) line += fmt::format(",{}", CsvField(item.name));
  return line + "\n";
}

/// A user's monitor in a process of its own, which is started again after a failure.
class UsersUnderTest final : public TestedMonitor {
 public:
  UsersUnderTest(const Cell& cell, const MotionSettings& settings, std::filesystem::path folder,
                 std::shared_ptr<ForkServer> plugin_server, bool is_first_of_run)
      : cell_(cell),
        settings_(settings),
        folder_(std::move(folder)),
        plugin_server_(std::move(plugin_server)),
        must_answer_(is_first_of_run) {}

  void Begin() override {
    if (!child_) Start();
    child_->Send("begin\n");
  }

  void Reset() override { child_->Send("reset\n"); }

  MonitorAnswer Cycle(double now, const runtime::Snapshot& snapshot) override {
    if (child_->HasUnread()) return Fail("answered more than once in a cycle");
    std::vector<int> states(cell_.bodies.size(), NEARMISS_AS_DESCRIBED);
    for (const runtime::BodyChange& change : snapshot.changes) {
      states[change.body] = change.holder == kNone ? NEARMISS_ABSENT : change.holder;
    }
    child_->Send(fmt::format("cycle,{},{},{},{},{}\n", now, snapshot.time,
                             JoinNumbers(snapshot.q, ","), JoinNumbers(snapshot.velocity, ","),
                             fmt::join(states, ",")));
    const std::optional<std::string> line = child_->ReadLine(settings_.source.timeout);
    if (!line) {
      MonitorAnswer answer = Fail(child_->Stop());
      if (must_answer_)
        throw std::runtime_error("the monitor never answered: it " + answer.failure);
      return answer;
    }
    must_answer_ = false;
    std::optional<MonitorAnswer> answer = Parse(*line);
    return answer ? *answer : Fail(fmt::format("answered \"{:.80}\"", *line));
  }

 private:
  void Start() {
    if (plugin_server_) {
      child_ = std::make_unique<ChildProcess>(plugin_server_);
      return;
    }
    child_ = std::make_unique<ChildProcess>(settings_.source.command, folder_);
    child_->Send(NamesLine("joints", cell_.joints) + NamesLine("bodies", cell_.bodies));
  }

  [[nodiscard]] std::optional<MonitorAnswer> Parse(std::string_view line) const {
    const std::vector<std::string_view> fields = SplitFields(',', line);
    const auto* name = std::ranges::find(kLevelNames, fields[0]);
    if (name == kLevelNames.end()) return std::nullopt;
    if (fields.size() > 2 && fields.size() != 2 + cell_.joints.size()) return std::nullopt;
    MonitorAnswer answer{static_cast<Level>(name - kLevelNames.begin())};
    if (answer.level == Level::kSlow) answer.speed_scale = settings_.monitor.slow_speed;
    if (fields.size() > 1 && !fields[1].empty() && fields[1] != "inf") {
      const std::optional<double> distance = ParseNumber(fields[1]);
      if (!distance) return std::nullopt;
      answer.distance = *distance;
    }
    for (std::size_t i = 2; i < fields.size(); ++i) {
      const std::optional<double> velocity = ParseNumber(fields[i]);
      if (!velocity) return std::nullopt;
      answer.retreat.push_back(*velocity);
    }
    return answer;
  }

  MonitorAnswer Fail(std::string how) {
    const std::string_view errors = Trim(child_->errors());
    if (!errors.empty()) {
      how +=
          fmt::format(", after saying: {}",
                      errors.substr(errors.size() - std::min(errors.size(), kMonitorErrorsShown)));
    }
    child_.reset();
    return {.level = Level::kStop, .failure = std::move(how)};
  }

  const Cell& cell_;
  const MotionSettings& settings_;
  std::filesystem::path folder_;
  std::shared_ptr<ForkServer> plugin_server_;
  std::unique_ptr<ChildProcess> child_;
  bool must_answer_;
};

}  // namespace

std::unique_ptr<TestedMonitor> TestRuntimeMonitor(const runtime::Monitor& prototype) {
  return std::make_unique<RuntimeUnderTest>(prototype);
}

std::unique_ptr<TestedMonitor> TestUsersMonitor(const Cell& cell, const MotionSettings& settings,
                                                const std::filesystem::path& folder,
                                                std::shared_ptr<ForkServer> plugin_server,
                                                bool is_first_of_run) {
  return std::make_unique<UsersUnderTest>(cell, settings, folder, std::move(plugin_server),
                                          is_first_of_run);
}

}  // namespace nearmiss

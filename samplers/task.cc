#include "model/geometry/pose.h"
#include "model/io/cell_names.h"
#include "samplers/closed_chain.h"
#include "samplers/counted_sampler.h"
#include "samplers/random_stream.h"
#include "samplers/steering.h"

namespace nearmiss {
namespace {

/// Frame C in frame P: X_PC, then moved in itself by a draw from each range.
struct PoseRange {
  Eigen::Isometry3d X_PC = Eigen::Isometry3d::Identity();
  std::array<std::pair<double, double>, 6> vary{};  ///< x, y, z, roll, pitch, yaw.
};

struct TaskSettings {
  struct Hold {
    int link = 0;
    PoseRange pose;  ///< Of the link, in the target.
  };
  std::int64_t count = 10'000;
  int frame = 0;          ///< A link.
  PoseRange target = {};  ///< In that link.
  std::vector<Hold> holds = {};
};

constexpr std::int64_t kHeldPosesPerUnit = 64;
// Metres, and with the lever, radians or better.
constexpr double kHoldTolerance = 1e-10;
constexpr double kHoldLever = 0.25;
constexpr int kSolvingSteps = 60;
// Starts for one drawn target, and targets for one sample. A unit stops at its first sample that
// none of them gives, since the task is then all but out of reach.
constexpr int kStartsPerTarget = 12;
constexpr int kTargetsPerSample = 64;

Eigen::Isometry3d DrawPose(const PoseRange& range, RandomStream& random) {
  std::array<double, 6> drawn{};
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    drawn[i] = random.Between(range.vary[i].first, range.vary[i].second);
  }
  return range.X_PC * MakePose({drawn[0], drawn[1], drawn[2]}, {drawn[3], drawn[4], drawn[5]});
}

class Task final : public CountedSampler {
 public:
  Task(const TaskSettings& settings, const SamplerContext& context)
      : CountedSampler(settings.count, kHeldPosesPerUnit),
        settings_(settings),
        cell_(context.cell),
        context_(context),
        is_drawn_(cell_.joints.size()) {
    const bool is_free_payload = std::ranges::any_of(cell_.bodies, [&](const Body& body) {
      return body.link == settings.frame && body.robot == kNone;
    });
    if (is_free_payload) is_drawn_ = JointsBetween(cell_, settings.frame, 0);
    // Holds that share no joint are solved apart, so that one arm's bad start costs only that arm.
    for (int hold = 0; hold < std::ssize(settings.holds); ++hold) {
      Group group{
          {hold},
          WithChain(cell_, JointsBetween(cell_, settings.holds[hold].link, settings.frame))};
      for (std::size_t j = 0; j < is_drawn_.size(); ++j) {
        if (is_drawn_[j]) group.joints[j] = false;
      }
      std::erase_if(groups_, [&](const Group& other) { return group.Absorb(other); });
      groups_.push_back(std::move(group));
    }
  }

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    RandomStream random(context_.seed, context_.index, unit);
    Steering steering(cell_);
    steering.Lock(is_drawn_);
    JointValues q;
    for (std::int64_t i = 0; i < ShareOf(unit); ++i) {
      for (int targets = 0; !Reach(steering, random, q);) {
        if (++targets == kTargetsPerSample) return;
      }
      sink.Take(q, {});
    }
  }

 private:
  struct Group {
    std::vector<int> holds;
    std::vector<bool> joints;

    /// If they share a joint.
    bool Absorb(const Group& other) {
      bool shares = false;
      for (std::size_t j = 0; j < joints.size(); ++j)
        shares = shares || (joints[j] && other.joints[j]);
      if (!shares) return false;
      for (std::size_t j = 0; j < joints.size(); ++j) joints[j] = joints[j] || other.joints[j];
      holds.insert(holds.end(), other.holds.begin(), other.holds.end());
      return true;
    }
  };

  /// Draws one target, and holds every tool on it if it can. F is the frame, T the target.
  bool Reach(Steering& steering, RandomStream& random, JointValues& q) const {
    DrawOnChain(cell_, random, q);
    const Eigen::Isometry3d X_FT = DrawPose(settings_.target, random);
    for (const Group& group : groups_) {
      std::vector<Goal> goals;
      goals.reserve(group.holds.size());
      for (const int index : group.holds) {
        const TaskSettings::Hold& hold = settings_.holds[index];
        const Eigen::Isometry3d X_FL = X_FT * DrawPose(hold.pose, random);
        goals.push_back({.link_a = hold.link,
                         .link_b = settings_.frame,
                         .p_B = X_FL.translation(),
                         .directions = {{Eigen::Vector3d::UnitX(), X_FL.linear().col(0)},
                                        {Eigen::Vector3d::UnitZ(), X_FL.linear().col(2)}},
                         .lever = kHoldLever});
      }
      for (int starts = 0;
           !(steering.Solve(goals, q, kHoldTolerance, kSolvingSteps) <= kHoldTolerance);) {
        if (++starts == kStartsPerTarget) return false;
        for (std::size_t j = 0; j < q.size(); ++j) {
          if (group.joints[j]) q[j] = ValueAt(cell_.joints[j], random.Next());
        }
      }
    }
    return true;
  }

  TaskSettings settings_;
  const Cell& cell_;
  SamplerContext context_;
  std::vector<bool> is_drawn_;  // A free payload goes where it is drawn, and the arms follow.
  std::vector<Group> groups_;
};

PoseRange ReadPoseRange(const Setting& table) {
  PoseRange range{table.Pose()};
  const std::optional<Setting> vary = table.Find("vary");
  if (!vary) return range;
  const std::vector<std::string> keys = {"x", "y", "z", "roll", "pitch", "yaw"};
  vary->AllowOnly(keys);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (const std::optional<Setting> interval = vary->Find(keys[i])) {
      range.vary[i] = interval->Interval(i < 3 ? Dimension::kLength : Dimension::kAngle);
    }
  }
  return range;
}

SamplerFactory ReadTask(const Setting& table, const Cell& cell) {
  auto task = ReadCounted<TaskSettings>(table, {"frame", "xyz", "rpy", "vary", "hold"});
  if (const auto frame = table.Find("frame")) task.frame = ReadFrame(*frame, cell);
  task.target = ReadPoseRange(table);
  for (const Setting& hold : table.ItemsOf("hold")) {
    hold.AllowOnly({"link", "xyz", "rpy", "vary"});
    const Setting name = hold.Require("link");
    const int link = ReadFrame(name, cell);
    if (RigidRoot(cell, link) == RigidRoot(cell, task.frame)) {
      name.Expected("a link that a joint moves relative to the task's frame");
    }
    if (std::ranges::count(task.holds, link, &TaskSettings::Hold::link) > 0) {
      name.Expected("a link that no other hold names");
    }
    task.holds.push_back({link, ReadPoseRange(hold)});
  }
  if (task.holds.empty())
    table.Fail("holds no tool; add a [[sampler.hold]] table with a link and its pose");
  return FactoryOf<Task>(task);
}

}  // namespace

SamplerKind TaskKind() {
  return {"task",
          {.budget = Budget::kSamples,
           .is_uniform = false,
           .is_list = false,
           .asks_checker = false,
           .takes_pairs_in_turn = false,
           .holds_tools = true,
           .if_empty = nullptr},
          ReadTask};
}

}  // namespace nearmiss

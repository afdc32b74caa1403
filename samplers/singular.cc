#include <Eigen/SVD>
#include <map>
#include <numeric>

#include "base/input_error.h"
#include "base/transformed.h"
#include "model/io/cell_names.h"
#include "samplers/closed_chain.h"
#include "samplers/counted_sampler.h"
#include "samplers/random_stream.h"
#include "samplers/steering.h"

namespace nearmiss {
namespace {

struct SingularSettings {
  std::int64_t count = 10'000;
  double min_condition = 1000;
  std::vector<int> tools = {};  ///< The links at which arms end; empty to find them.
};

constexpr std::int64_t kPosesPerUnit = 128;
constexpr int kMostStarts = 8;
constexpr int kMostNewtonSteps = 12;
// The conditions aimed at span this many decades, from the least that was asked for.
constexpr double kDecades = 3;
// Of the largest singular value. One below this in every pose is a direction that the arm lacks.
constexpr double kRankTolerance = 1e-9;
constexpr int kRankPoses = 16;
constexpr double kDifference = 1e-7;  // Radians or metres, for a derivative.
constexpr double kLongestStep = 0.5;  // The same.

/// The joints above one link, and their Jacobian there.
class Arm {
 public:
  Arm(const Cell& cell, int tool) : cell_(&cell), tool_(tool) {
    const std::vector<bool> moves = JointsBetween(cell, tool, 0);
    joints_ = IndicesWhere(moves.size(), [&](int j) { return moves[j]; });
    double offsets = 0;
    for (int link = tool; link != 0; link = cell.links[link].parent) {
      if (cell.links[link].motion != Motion::kFixed) length_ = offsets;
      offsets += cell.links[link].X_PJ.translation().norm();
    }
    if (length_ == 0) length_ = 1;
    RandomStream random(0, 0, 0);
    JointValues q;
    for (int pose = 0; pose < kRankPoses && joints_.size() > 1; ++pose) {
      random.Draw(cell.joints, q);
      const Eigen::VectorXd values = Decomposition(Jacobian(q)).singularValues();
      rank_ = std::max(rank_, (values.array() > kRankTolerance * values[0]).count());
    }
  }

  [[nodiscard]] bool CanBeSingular() const { return rank_ > 1; }

  [[nodiscard]] double Condition(const JointValues& q) const {
    const Eigen::VectorXd values = Decomposition(Jacobian(q)).singularValues();
    return values[0] / values[rank_ - 1];
  }

  /// Newton's method on the least singular value, whose derivative is u' (dJ/dq) v.
  void Worsen(JointValues& q, double condition) const {
    for (int steps = 0; steps < kMostNewtonSteps; ++steps) {
      const Decomposition svd(Jacobian(q), Eigen::ComputeThinU | Eigen::ComputeThinV);
      const double least = svd.singularValues()[rank_ - 1];
      const double wanted = svd.singularValues()[0] / condition;
      if (least <= wanted) return;
      JointValues slope(q.size());
      for (const int j : joints_) {
        JointValues moved = q;
        moved[j] += kDifference;
        const Eigen::VectorXd image = Jacobian(moved).lazyProduct(svd.matrixV().col(rank_ - 1));
        slope[j] = (svd.matrixU().col(rank_ - 1).dot(image) - least) / kDifference;
        const Joint& joint = cell_->joints[j];
        if (slope[j] > 0 ? q[j] <= joint.lower : q[j] >= joint.upper) slope[j] = 0;
      }
      Steering(*cell_).KeepToChain(q, slope);
      const double slope_sq = std::inner_product(slope.begin(), slope.end(), slope.begin(), 0.0);
      if (slope_sq == 0) return;
      const double scale =
          std::min((least - 0.9 * wanted) / slope_sq, kLongestStep / std::sqrt(slope_sq));
      q = Stepped(*cell_, q, slope, -scale);
    }
  }

 private:
  using Decomposition = Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::HouseholderQRPreconditioner>;

  /// Linear rows are in arm lengths, so that the condition has no unit. An arm of up to three
  /// joints is there to place a point, and has no angular rows.
  [[nodiscard]] Eigen::MatrixXd Jacobian(const JointValues& q) const {
    std::vector<JointTwist> twists;
    const Eigen::Vector3d p_W = PoseLink(*cell_, q, tool_, &twists).translation();
    const bool orients = joints_.size() > 3;
    Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(orients ? 6 : 3, std::ssize(joints_));
    for (const JointTwist& twist : twists) {
      const Eigen::Index column = std::ranges::find(joints_, twist.joint) - joints_.begin();
      const bool slides = cell_->joints[twist.joint].motion == Motion::kSlides;
      jacobian.block<3, 1>(0, column) += twist.VelocityAt(p_W) / (slides ? 1 : length_);
      if (orients) jacobian.block<3, 1>(3, column) += twist.turn_W;
    }
    return jacobian;
  }

  const Cell* cell_;
  int tool_;
  std::vector<int> joints_;
  double length_ = 0;  // The sum of the offsets from its first joint to the tool.
  Eigen::Index rank_ = 0;
};

/// The last link of each chain of a robot's joints. Chains that branch only at their last joint are
/// one arm with fingers.
std::vector<int> FindTools(const Cell& cell) {
  const auto joint_above = [&](int root) { return RigidRoot(cell, cell.links[root].parent); };
  std::map<int, std::vector<int>> next_joints;
  std::map<int, int> last_link;
  for (int link = 1; link < std::ssize(cell.links); ++link) {
    const std::string& name = cell.links[link].name;
    const int root = RigidRoot(cell, link);
    if (root == 0 || std::ranges::count(cell.robots, name.substr(0, name.find('/'))) == 0) continue;
    last_link[root] = link;
    if (root == link) next_joints[joint_above(root)].push_back(root);
  }
  const auto is_end = [&](int root) { return !next_joints.contains(root); };
  std::vector<int> tools;
  for (const auto& [root, link] : last_link) {
    const auto is_hand = [&](int palm) {
      return palm != 0 && !is_end(palm) && next_joints[palm].size() > 1 &&
             std::ranges::all_of(next_joints[palm], is_end);
    };
    if (is_hand(root) || (is_end(root) && !is_hand(joint_above(root)))) tools.push_back(link);
  }
  return tools;
}

class Singular final : public CountedSampler {
 public:
  Singular(const SingularSettings& settings, const SamplerContext& context)
      : CountedSampler(settings.count, kPosesPerUnit),
        least_(settings.min_condition),
        context_(context) {
    for (const int tool : settings.tools.empty() ? FindTools(context.cell) : settings.tools) {
      Arm arm(context.cell, tool);
      if (arm.CanBeSingular()) arms_.push_back(std::move(arm));
    }
    if (arms_.empty()) {
      throw InputError({context.Name()},
                       "no arm moves its tool in two directions, so none can be singular; name "
                       "other `tools`, or remove the sampler");
    }
  }

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    RandomStream random(context_.seed, context_.index, unit);
    JointValues q;
    for (std::int64_t i = 0; i < ShareOf(unit); ++i) {
      const Arm& arm = arms_[i % arms_.size()];
      const double wanted = least_ * std::pow(10, kDecades * random.Next());
      for (int start = 0; start < kMostStarts; ++start) {
        DrawOnChain(context_.cell, random, q);
        arm.Worsen(q, wanted);
        SampleTag tag{.condition = arm.Condition(q)};
        if (!(tag.condition >= least_)) continue;
        for (const Arm& other : arms_) {
          if (&other != &arm) tag.condition = std::max(tag.condition, other.Condition(q));
        }
        sink.Take(q, tag);
        break;
      }
    }
  }

 private:
  double least_;
  SamplerContext context_;
  std::vector<Arm> arms_;
};

// Samplers aim a thousand times higher, and doubles resolve little more than that.
constexpr double kHighestCondition = 1e9;

SamplerFactory ReadSingular(const Setting& table, const Cell& cell) {
  auto singular = ReadCounted<SingularSettings>(table, {"min_condition", "tools"});
  const Setting condition = table.Or("min_condition", singular.min_condition);
  singular.min_condition = condition.Quantity(Dimension::kRatio, Sign::kPositive);
  if (singular.min_condition < 1 || singular.min_condition > kHighestCondition) {
    condition.Expected("a number from 1 to 1e9");
  }
  for (const Setting& tool : table.ItemsOf("tools"))
    singular.tools.push_back(ReadFrame(tool, cell));
  return FactoryOf<Singular>(singular);
}

}  // namespace

SamplerKind SingularKind() {
  return {"singular",
          {.budget = Budget::kSamples,
           .is_uniform = false,
           .is_list = false,
           .asks_checker = false,
           .takes_pairs_in_turn = false,
           .holds_tools = false,
           .if_empty = "found no pose as ill-conditioned as it was asked for"},
          ReadSingular};
}

}  // namespace nearmiss

// SPDX-License-Identifier: MIT
#include "oracles/runtime/runtime_checker.h"

#include <algorithm>
#include <stdexcept>

#include "oracles/runtime/minkowski.h"
#include "oracles/runtime/scan.h"
#include "oracles/runtime/sphere_screen.h"

namespace nearmiss::runtime {

struct RuntimeChecker::Impl {
  using Screens = PerEnvelope<std::shared_ptr<const SphereScreen>>;

  Impl(std::shared_ptr<const Model> shared_model, Screens shared_screens)
      : model(std::move(shared_model)),
        screens(std::move(shared_screens)),
        block(model->mechanism),
        scan(*model) {
    single.Reset(1, model->tests.size());
    if (const auto& screen = screens[kNominal]) {
      screened.emplace(screen->frames.size(), screen->groups.size());
      doubted.reserve(kBlockSize * model->mechanism.joint_count);
    }
  }

  /// At the block's first configuration: the nearest two of the pair's shapes that are nearer than
  /// `at_most`, and the pose of the first. Two that are within `floor` will do, without their
  /// depth.
  [[nodiscard]] std::optional<std::pair<Proximity, Eigen::Isometry3d>> NearestShapes(
      int pair, double at_most, double floor = -kInfinity) const {
    const Model::Test& test = model->tests.at(pair);
    const int body_a = test.host_is_first ? test.host : test.guest;
    const int body_b = test.host_is_first ? test.guest : test.host;
    // E and F are the frames that carry A and B.
    const Eigen::Isometry3d X_WE = block.Pose(model->bodies[body_a].frame, 0);
    const Eigen::Isometry3d X_WF = block.Pose(model->bodies[body_b].frame, 0);
    const Eigen::Isometry3d X_EF = X_WE.inverse() * X_WF;
    Proximity least{at_most};
    const Convex* nearest = nullptr;
    for (const Convex& b : model->bodies[body_b].shapes) {
      const Eigen::Vector3d center_E = X_EF * b.bound_F.center;
      for (const Convex& a : model->bodies[body_a].shapes) {
        const double apart = least.distance + a.bound_F.ball_radius + b.bound_F.ball_radius;
        if (least.distance <= floor ||
            (center_E - a.bound_F.center).squaredNorm() > apart * std::abs(apart))
          continue;
        const Proximity found =
            FindProximity(a, b, a.X_FG.inverse() * X_EF * b.X_FG,
                          {least.distance, floor >= 0 ? -kInfinity : least.distance});
        if (found.distance < least.distance) std::tie(least, nearest) = std::pair(found, &a);
      }
    }
    if (nearest == nullptr) return std::nullopt;
    return std::pair(least, X_WE * nearest->X_FG);
  }

  /// The pair's distance is known to be below `at_most`.
  [[nodiscard]] std::optional<Contact> Measure(int pair, double at_most) const {
    const auto nearest = NearestShapes(pair, at_most);
    if (!nearest) return std::nullopt;
    return ContactOf(pair, nearest->second, nearest->first);
  }

  /// Of the nearest pair in the last scan, which was of one configuration.
  [[nodiscard]] std::optional<Contact> Nearest(int pair) const {
    const double distance = scan.least[kNominal][0];
    if (const auto& witness = scan.witness;
        witness && witness->pair == pair && witness->proximity.distance == distance) {
      const Model::Test& test = model->tests[pair];
      Proximity found = witness->proximity;
      if (!test.host_is_first) found = {found.distance, found.p_B, found.p_A, -found.normal};
      return ContactOf(pair, block.Pose(model->bodies[test.host].frame, 0) * witness->host->X_FG,
                       found);
    }
    const std::optional<Contact> contact = Measure(pair, distance + 10 * kConvergence);
    return contact ? contact : Measure(pair, kInfinity);
  }

  /// `least` is given in frame G.
  [[nodiscard]] Contact ContactOf(int pair, const Eigen::Isometry3d& X_WG,
                                  const Proximity& least) const {
    const Model::Test& test = model->tests[pair];
    const auto frame_of = [&](int body) {
      return (block.Pose(model->bodies[body].frame, 0) * model->mechanism.mounts[body].X_FB)
          .inverse();
    };
    const Eigen::Isometry3d X_AW = frame_of(test.host_is_first ? test.host : test.guest);
    const Eigen::Isometry3d X_BW = frame_of(test.host_is_first ? test.guest : test.host);
    const Eigen::Vector3d p_WPA = X_WG * least.p_A;
    const Eigen::Vector3d p_WPB = X_WG * least.p_B;
    const Eigen::Vector3d n_W = X_WG.linear() * least.normal;
    return Contact{.pair = pair,
                   .distance = least.distance - kRoundingBand,
                   .allowance = block.Allowance(model->mechanism.allowances[pair], 0),
                   .p_WPA = p_WPA,
                   .p_WPB = p_WPB,
                   .n_W = n_W,
                   .p_APA = X_AW * p_WPA,
                   .n_A = X_AW.linear() * n_W,
                   .p_BPB = X_BW * p_WPB,
                   .n_B = X_BW.linear() * n_W};
  }

  void Check(Configurations q, double distance_cap, CheckerAnswers& answers, bool keeps_witness) {
    RequireWhole(q);
    answers.Reset(q.size(), model->tests.size());
    scan.answers = &answers;
    scan.with_allowances = true;
    scan.keeps_witness = keeps_witness;
    scan.witness.reset();
    ForEachBlock(q, [&](std::size_t first, Configurations chunk) {
      block.Load(model->mechanism, chunk, true);
      scan.first = first;
      for (const Envelope envelope : kEnvelopes) {
        std::fill_n(scan.least[envelope].begin(), chunk.size(), distance_cap + kRoundingBand);
        std::fill_n(scan.least_pair[envelope].begin(), chunk.size(), kNone);
      }
      ScanBlock(*model, block, scan);
      for (std::size_t i = 0; i < chunk.size(); ++i) {
        for (const Envelope envelope : kEnvelopes) {
          Reading& reading = answers.at(first + i, envelope);
          reading.pair = scan.least_pair[envelope][i];
          reading.distance =
              reading.pair == kNone ? distance_cap : scan.least[envelope][i] - kRoundingBand;
        }
      }
    });
  }

  /// One block, in double precision.
  void ScanForAlarms(Configurations q, Envelope envelope, std::span<bool> alarms) {
    scan.answers = nullptr;
    scan.keeps_witness = false;
    scan.with_allowances = envelope == kWorstCase;
    block.Load(model->mechanism, q, scan.with_allowances);
    std::fill_n(scan.still_open.begin(), q.size(), 0);
    ScanBlock(*model, block, scan);
    for (std::size_t i = 0; i < q.size(); ++i) alarms[i] = scan.still_open[i] < 0;
  }

  /// The same answers, in single precision where that leaves no doubt.
  void ScreenForAlarms(Configurations q, Envelope envelope, std::span<bool> alarms) {
    ScreenBlock(*screens[envelope], q, *screened);
    for (std::size_t i = 0; i < q.size(); ++i) alarms[i] = screened->alarms.Has(i);
    doubted.clear();
    screened->doubts.ForEach(
        [&](std::size_t i) { doubted.insert(doubted.end(), q[i].begin(), q[i].end()); });
    if (doubted.empty()) return;
    std::array<bool, kBlockSize> settled;
    ScanForAlarms({doubted, q.joints}, envelope, settled);
    std::size_t next = 0;
    screened->doubts.ForEach([&](std::size_t i) { alarms[i] = settled[next++]; });
  }

  void RequireWhole(Configurations q) const {
    if (q.joints != model->mechanism.joint_count || q.joints == 0 ||
        q.values.size() % q.joints != 0) {
      throw std::invalid_argument("a configuration needs one value for each joint");
    }
  }

  std::shared_ptr<const Model> model;
  Screens screens;
  Block block;
  Scan scan;
  CheckerAnswers single;
  std::optional<ScreenedBlock> screened;
  std::vector<double> doubted;  ///< The configurations that the screen left in doubt.
};

RuntimeChecker::RuntimeChecker(const Cell& cell, bool envelope) {
  const auto model = std::make_shared<Model>(cell, envelope);
  const auto nominal = SphereScreen::Make(cell, *model, kNominal);
  const auto worst = envelope && nominal ? SphereScreen::Make(cell, *model, kWorstCase) : nominal;
  impl_ = std::make_unique<Impl>(model, Impl::Screens{nominal, worst});
}
RuntimeChecker::RuntimeChecker(const RuntimeChecker& other)
    : impl_(std::make_unique<Impl>(other.impl_->model, other.impl_->screens)) {}
RuntimeChecker::~RuntimeChecker() = default;

Status RuntimeChecker::Check(std::span<const double> q, double distance_cap) {
  CheckerAnswers& answers = impl_->single;
  impl_->Check({q, q.size()}, distance_cap, answers, true);
  Status status{{answers.at(0, kNominal), answers.at(0, kWorstCase)}, std::nullopt};
  if (const int pair = status.readings[kNominal].pair; pair != kNone) {
    status.nearest = impl_->Nearest(pair);
  }
  return status;
}

void RuntimeChecker::Check(Configurations q, double distance_cap, CheckerAnswers& answers) {
  impl_->Check(q, distance_cap, answers, false);
}

void RuntimeChecker::Screen(Configurations q, Envelope envelope, std::span<bool> alarms) {
  impl_->RequireWhole(q);
  if (alarms.size() != q.size()) throw std::invalid_argument("each configuration needs one alarm");
  ForEachBlock(q, [&](std::size_t first, Configurations chunk) {
    if (impl_->screens[envelope]) {
      impl_->ScreenForAlarms(chunk, envelope, alarms.subspan(first));
    } else {
      impl_->ScanForAlarms(chunk, envelope, alarms.subspan(first));
    }
  });
}

std::optional<Contact> RuntimeChecker::Measure(std::span<const double> q, int pair) {
  impl_->RequireWhole({q, q.size()});
  impl_->block.Load(impl_->model->mechanism, {q, q.size()}, true);
  return impl_->Measure(pair, kInfinity);
}

PerEnvelope<double> RuntimeChecker::PairDistance(std::span<const double> q, int pair) {
  const std::optional<Contact> contact = Measure(q, pair);
  if (!contact) return {kInfinity, kInfinity};
  return {contact->distance, contact->distance - contact->allowance};
}

PerEnvelope<double> RuntimeChecker::PairDistanceAbove(std::span<const double> q, int pair,
                                                      double floor) {
  // The allowance and the depth of an overlap take most of the time, and only lower a distance.
  impl_->RequireWhole({q, q.size()});
  impl_->block.Load(impl_->model->mechanism, {q, q.size()}, false);
  const auto nearest = impl_->NearestShapes(pair, kInfinity, floor);
  if (!nearest || nearest->first.distance > floor) return PairDistance(q, pair);
  return {nearest->first.distance, nearest->first.distance};
}

std::unique_ptr<Checker> RuntimeChecker::Clone() const {
  return std::make_unique<RuntimeChecker>(*this);
}

}  // namespace nearmiss::runtime

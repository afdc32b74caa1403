#include "harness/judge/oracle_probe.h"

#include <utility>

#include "base/supervision.h"
#include "model/settings/search_settings.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/exact/motion/continuous_oracle.h"
#include "oracles/exact/pair_search.h"
#include "reports/tally/search_notes.h"
#include "samplers/branches.h"
#include "samplers/steering.h"

namespace nearmiss {
namespace {

constexpr double kPointRadius = 1e-9;  // Metres.

}  // namespace

struct OracleProbe::State {
  exact::Solid point;
  // Made on first use, since most samplers need neither.
  std::optional<exact::Oracle> uncapped = {};
  std::optional<exact::ContinuousOracle> continuous = {};

  SearchNotes notes = {};
  std::int64_t samples = 0;
  int near_pair = kNone;  ///< The last that was measured, if it was near contact.
  std::vector<double> near_q = {};
};

OracleProbe::OracleProbe(const PreparedCell& prepared, exact::Oracle& oracle, Checker& checker)
    : prepared_(prepared),
      oracle_(oracle),
      checker_(checker),
      state_(std::make_unique<State>(
          State{exact::Solid(std::array{Shape{Sphere{kPointRadius}}}, 1)})) {}

OracleProbe::~OracleProbe() = default;

void OracleProbe::Observe(std::span<const double> q, const Truth& truth) {
  ++state_->samples;
  const Cell& cell = prepared_.campaign.cell;
  if (const auto& branches = prepared_.campaign.branches)
    ++state_->notes.branch_samples[branches->Of(cell, q)];
  const int near_pair = std::exchange(state_->near_pair, kNone);
  if (near_pair == kNone || near_pair == truth.readings[kNominal].pair) return;
  const Pair& pair = cell.pairs[near_pair];
  const std::vector<bool> moves =
      JointsBetween(cell, cell.bodies[pair.a].link, cell.bodies[pair.b].link);
  for (std::size_t j = 0; j < q.size(); ++j) {
    if (moves[j] && q[j] != state_->near_q[j]) return;
  }
  state_->notes.also_near.push_back(near_pair);
}

void OracleProbe::NoteUnclosed() { ++state_->notes.unclosed; }

std::shared_ptr<const SearchNotes> OracleProbe::EndUnit() {
  SearchNotes notes = std::exchange(state_->notes, {});
  state_->samples = 0;
  state_->near_pair = kNone;
  if (state_->uncapped) state_->uncapped->Forget();
  if (notes.questions == 0 && !notes.estimate && !prepared_.campaign.branches) return nullptr;
  return std::make_shared<SearchNotes>(std::move(notes));
}

PairTruth OracleProbe::Measure(std::span<const double> q, int pair) {
  ThrowIfCancelled();
  ++state_->notes.questions;
  PairTruth truth = oracle_.Measure(q, pair);
  double& closest = state_->notes.closest.emplace(pair, kInfinity).first->second;
  closest = std::min(closest, truth.distance);
  const Campaign& campaign = prepared_.campaign;
  const bool is_near = !truth.hazard[kNominal] &&
                       truth.distance <= campaign.cell.pairs[pair].clearance + campaign.search.near;
  state_->near_pair = is_near ? pair : kNone;
  if (is_near) state_->near_q.assign(q.begin(), q.end());
  return truth;
}

bool OracleProbe::IsHazard(std::span<const double> q, Envelope envelope) {
  ThrowIfCancelled();
  ++state_->notes.questions;
  return oracle_.IsHazard(q, envelope);
}

Reading OracleProbe::Nearest(std::span<const double> q, Envelope envelope) {
  ThrowIfCancelled();
  ++state_->notes.questions;
  if (!state_->uncapped) state_->uncapped.emplace(prepared_.truth, kLargestLength);
  return state_->uncapped->Judge(q).readings[envelope];
}

std::optional<std::vector<double>> OracleProbe::HazardBetween(std::span<const double> from,
                                                              std::span<const double> to,
                                                              Envelope envelope,
                                                              std::int64_t steps) {
  if (!state_->continuous) state_->continuous.emplace(prepared_.truth);
  return state_->continuous->HazardBetween(from, to, envelope, steps);
}

std::int64_t OracleProbe::queries() const { return state_->samples + state_->notes.questions; }

Eigen::Vector3d OracleProbe::OutOfModel(int body, const Eigen::Vector3d& p_BP) {
  const exact::Solid& model = *prepared_.model->solids[body];
  const Eigen::Isometry3d X_BP(Eigen::Translation3d{p_BP});
  const Eigen::Isometry3d X_BB = Eigen::Isometry3d::Identity();
  const exact::PairAnswer answer = exact::SearchPair({state_->point, X_BP}, {model, X_BB},
                                                     {state_->point.tree, X_BP, model.tree, X_BB},
                                                     {{0, 0}, kInfinity}, {}, true);
  if (answer.distance == 0) return Eigen::Vector3d::Zero();
  return p_BP - answer.p_WB;
}

void OracleProbe::NoteFalseAlarm(Envelope envelope, FalseAlarm alarm) {
  FalseAlarm& widest = state_->notes.widest_false_alarms[envelope];
  if (alarm.gap > widest.gap) widest = std::move(alarm);
}

void OracleProbe::NoteEstimate(double probability) { state_->notes.estimate = probability; }

}  // namespace nearmiss

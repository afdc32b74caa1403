#include "samplers/alarm_edge.h"

#include "samplers/steering.h"

namespace nearmiss {
namespace {

// Metres. Models stand off their truth by anything from a rounding error to some 0.1 m.
constexpr std::array kTrialOffsets = {0.0, 1e-4, 4e-4, 1.6e-3, 5e-3, 0.015, 0.045, 0.135, 0.4};
constexpr int kSubdivisions = 8;

}  // namespace

bool WarnsOf(const CheckerAnswers& answers, std::size_t i, Envelope envelope, int pair,
             const CheckerAbilities& abilities) {
  const Reading& reading = answers.at(i, envelope);
  return reading.failed ||
         (abilities.flags_pairs ? answers.IsFlagged(i, envelope, pair) : reading.raised);
}

AlarmEdge FindAlarmEdge(const Cell& cell, Checker& checker, int pair, Envelope envelope,
                        const JointValues& q, const JointValues& outward, int refinements) {
  CheckerAnswers answers;
  std::vector<double> places;
  const auto ask = [&] {
    std::vector<double> batch;
    for (const double t : places) {
      const JointValues moved = Stepped(cell, q, outward, t);
      batch.insert(batch.end(), moved.begin(), moved.end());
    }
    checker.Check({batch, q.size()}, 0, answers);
  };
  const auto warns = [&](std::size_t i) {
    return WarnsOf(answers, i, envelope, pair, checker.abilities());
  };

  places.assign(kTrialOffsets.begin(), kTrialOffsets.end());
  ask();
  const bool starts_warned = warns(0);
  if (!starts_warned) {
    for (double& t : places) t = -t;
    ask();
  }
  double same = 0;
  double other = starts_warned ? kInfinity : -kInfinity;
  for (int round = 0;; ++round) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      const bool is_same = warns(i) == starts_warned;
      (is_same ? same : other) = places[i];
      if (!is_same) break;
    }
    if (round == refinements || std::isinf(other)) break;
    places.clear();
    for (int i = 1; i < kSubdivisions; ++i)
      places.push_back(same + (other - same) * i / kSubdivisions);
    ask();
  }
  return starts_warned ? AlarmEdge{other, same} : AlarmEdge{same, other};
}

}  // namespace nearmiss

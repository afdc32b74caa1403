#include "harness/search/pair_hunt.h"

#include <algorithm>

#include "harness/judge/oracle_probe.h"
#include "samplers/alarm_edge.h"
#include "samplers/hunt.h"

namespace nearmiss {
namespace {

/// Keeps the first sample that is a miss of one pair, or rather the first that nothing masks.
class MissCatcher final : public SampleSink {
 public:
  MissCatcher(const PreparedCell& prepared, int pair, Envelope envelope)
      : pair_(pair),
        envelope_(envelope),
        oracle_(prepared.truth, 0),
        checker_(prepared.checker->Clone()),
        probe_(prepared, oracle_, *checker_) {}

  std::optional<std::vector<double>> Catch(const Sampler& sampler) {
    for (std::int64_t unit = 0; unit < sampler.units() && !miss_; ++unit) {
      sampler.Generate(unit, *this);
      static_cast<void>(probe_.EndUnit());
    }
    return miss_;
  }

 private:
  PerEnvelope<bool> Take(std::span<const double> q, SampleTag /*tag*/) override {
    const Truth& truth = oracle_.Judge(q);
    probe_.Observe(q, truth);
    const auto hazard = std::ranges::find(truth.hazards, pair_, &Hazard::pair);
    if (is_masked_ && hazard != truth.hazards.end() && hazard->In(envelope_)) {
      checker_->Check({q, q.size()}, 0, answers_);
      const bool is_masked = answers_.at(0, envelope_).raised;
      if (!WarnsOf(answers_, 0, envelope_, pair_, checker_->abilities()) && !(miss_ && is_masked)) {
        miss_.emplace(q.begin(), q.end());
        is_masked_ = is_masked;
      }
    }
    return {truth.readings[kNominal].raised, truth.readings[kWorstCase].raised};
  }
  bool IsHazard(std::span<const double> q, Envelope envelope) override {
    return probe_.IsHazard(q, envelope);
  }
  Probe* probe() override { return &probe_; }

  int pair_;
  Envelope envelope_;
  exact::Oracle oracle_;
  std::unique_ptr<Checker> checker_;
  OracleProbe probe_;
  CheckerAnswers answers_;
  std::optional<std::vector<double>> miss_;
  bool is_masked_ = true;
};

}  // namespace

std::optional<std::vector<double>> HuntPair(const PreparedCell& prepared, int pair,
                                            Envelope envelope, std::int64_t queries) {
  if (queries <= 0) return std::nullopt;
  return MissCatcher(prepared, pair, envelope)
      .Catch(*MakePairHunt(pair, envelope, queries, prepared.campaign.ContextOfSampler(pair)));
}

}  // namespace nearmiss

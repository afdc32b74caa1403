#pragma once

#include "samplers/approach.h"
#include "samplers/pair_schedule.h"

namespace nearmiss {

/// What the samplers that drive pairs together have in common.
class ContactSampler : public CountedSampler {
 public:
  static constexpr std::int64_t kQueriesPerUnit = 1000;

  [[nodiscard]] std::vector<std::string> warnings() const override { return schedule_.warnings(); }

 protected:
  /// `pairs` is empty for all.
  ContactSampler(std::int64_t count, const std::vector<int>& pairs, const SamplerContext& context)
      : CountedSampler(count, kQueriesPerUnit),
        cell_(context.cell),
        landmark_cache_(cell_),
        schedule_(context, pairs, units()),
        context_(context),
        flexes_(HasDeflection(cell_)) {}

  [[nodiscard]] RandomStream StreamOf(std::uint64_t item) const {
    return {context_.seed, static_cast<std::uint64_t>(context_.index), item};
  }
  /// Each in turn, where they differ.
  [[nodiscard]] Envelope EnvelopeOf(std::int64_t turn) const {
    return flexes_ && turn % 2 == 1 ? kWorstCase : kNominal;
  }

  const Cell& cell_;
  LandmarkCache landmark_cache_;
  PairSchedule schedule_;
  SamplerContext context_;

 private:
  bool flexes_;
};

/// Takes both sides, the clear one first, as a moving arm would meet them. Returns whether the
/// first is a hazard.
inline PerEnvelope<bool> TakeBothSides(const ContactBracket& bracket, SampleSink& sink) {
  if (bracket.clear.empty()) return sink.Take(bracket.hazard, {});
  const PerEnvelope<bool> is_hazard = sink.Take(bracket.clear, {});
  sink.Take(bracket.hazard, {});
  return is_hazard;
}

/// Poses that the oracle is asked about, in search of one where no other pair would mask a miss.
constexpr int kMostScreens = 3;

/// A result of `plan()` at which nothing is in contact, if one is soon found.
template <class Planner>
[[nodiscard]] PreContact ClearPreContact(const Approach& approach, Probe& probe, Planner plan) {
  PreContact pre_contact = BestPreContact(plan);
  for (int screened = 0; screened < kMostScreens && pre_contact.arrived && approach.CanGoOn() &&
                         probe.IsHazard(pre_contact.q, kNominal);
       ++screened) {
    pre_contact = BestPreContact(plan);
  }
  return pre_contact;
}

}  // namespace nearmiss

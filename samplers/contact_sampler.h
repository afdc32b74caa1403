#pragma once

#include "samplers/approach.h"
#include "samplers/pair_rota.h"

namespace nearmiss {

/// What the samplers that drive pairs together have in common.
class ContactSampler : public CountedSampler {
 public:
  static constexpr std::int64_t kQueriesPerUnit = 1000;

  [[nodiscard]] std::vector<std::string> warnings() const override { return rota_.warnings(); }

 protected:
  /// `pairs` is empty for all.
  ContactSampler(std::int64_t count, const std::vector<int>& pairs, const Campaign& campaign,
                 int index)
      : CountedSampler(count, kQueriesPerUnit),
        cell_(campaign.cell),
        survey_(cell_),
        rota_(campaign, pairs, index, units()),
        flexes_(HasDeflection(cell_)),
        seed_(campaign.seed),
        index_(index) {}

  [[nodiscard]] RandomStream StreamOf(std::uint64_t item) const {
    return {seed_, static_cast<std::uint64_t>(index_), item};
  }
  /// Each in turn, where they differ.
  [[nodiscard]] Envelope EnvelopeOf(std::int64_t turn) const {
    return flexes_ && turn % 2 == 1 ? kWorstCase : kNominal;
  }

  const Cell& cell_;
  Survey survey_;
  PairRota rota_;

 private:
  bool flexes_;
  std::uint64_t seed_;
  int index_;
};

/// Takes both sides, the clear one first, as a moving arm would meet them.
inline void TakeBothSides(const Touch& touch, SampleSink& sink) {
  if (!touch.clear.empty()) sink.Take(touch.clear, {});
  sink.Take(touch.hazard, {});
}

}  // namespace nearmiss

#pragma once

#include <nlohmann/json_fwd.hpp>

#include "reports/record/run_record.h"

namespace nearmiss {

/// From the best to the worst, so that the status of several is their maximum.
enum class ProofStatus : std::uint8_t { kProven, kUndecided, kRefuted };
[[nodiscard]] const char* NameOf(ProofStatus status);

struct BodyProof {
  std::optional<double> protrusion;  ///< An upper bound. Empty if the body has no solid model.
  double attained = 0;               ///< By `point`.
  std::array<double, 3> point{};     ///< Of the truth, in the body's frame.
  std::string note;                  ///< Why there is no bound, or why it is loose.
};

/// That one pair is never missed in one envelope.
struct Claim {
  ProofStatus status = ProofStatus::kUndecided;
  std::optional<double> least_margin;  ///< That the protrusions would prove it with.

  // From the search over the joints between the bodies, if there was one.
  std::optional<double> clearance;   ///< They are never nearer, which proves the claim.
  std::optional<double> least_seen;  ///< Their least measured distance.
  std::optional<double> share_left;  ///< Of the space, if the search did not end.

  // The missed configuration, if it is refuted.
  std::vector<double> q;
  bool masked = false;
  double true_distance = 0;
  double deflection = 0;
};

struct ProofDoubt {
  std::string problem;
  std::string remedy;
};

/// A run has one only if `[acceptance]` requires it.
struct ProofRecord {
  bool timed_out = false;  ///< Then it depends on the machine which pairs are undecided.
  double checker_rounding = 0;
  std::vector<BodyProof> bodies;
  /// Without a deflection, the worst case repeats the nominal claim.
  std::vector<PerEnvelope<Claim>> pairs;
  std::vector<ProofDoubt> doubts;  ///< Why it is unfinished, whatever the pairs.
};
void to_json(nlohmann::json&, const ProofRecord&);
void from_json(const nlohmann::json&, ProofRecord&);

/// The envelope whose claim gives the pair its status: the worse one, or the nominal one in a tie.
[[nodiscard]] Envelope DecidingEnvelope(const PerEnvelope<Claim>& pair);
[[nodiscard]] const Claim& DecidingClaim(const PerEnvelope<Claim>& pair);
/// Of its proof, which an open assumption leaves undecided at best.
[[nodiscard]] ProofStatus StatusOf(const PartRecord& part);
/// A part without a proof is undecided.
[[nodiscard]] ProofStatus StatusOf(const RunRecord& run);
[[nodiscard]] std::int64_t CountPairs(const ProofRecord& proof, Envelope envelope,
                                      ProofStatus status);

/// The least margin that proves every checked pair which can ever be a hazard; empty if none does.
[[nodiscard]] std::optional<double> LeastMargin(const ProofRecord& proof, const CellRecord& cell,
                                                Envelope envelope);

}  // namespace nearmiss

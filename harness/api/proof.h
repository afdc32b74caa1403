#pragma once

#include <array>
#include <cstdint>

#include "harness/api/campaign.h"

namespace nearmiss::harness {

enum class ProofStatus : std::uint8_t { kProven, kUndecided, kRefuted };

/// Whether one pair can ever be missed, in either envelope.
struct PairProof {
  std::string part;  ///< Its phase and checker in words; empty if the campaign has one part.
  std::array<std::string, 2> bodies;
  ProofStatus status = ProofStatus::kUndecided;
  std::vector<double> q;  ///< A missed configuration, if it is refuted.
};

struct ProofResult {
  ProofStatus status = ProofStatus::kUndecided;  ///< Of all pairs in all parts.
  std::vector<PairProof> pairs;
  std::vector<std::string> warnings;
  std::string text;  ///< The summary that the program prints.
  std::string json;  ///< The text of proof.json.
  bool is_finished =
      false;  ///< Otherwise it was stopped, and the pairs that were left are undecided.
  std::filesystem::path page;  ///< proof.html.

  [[nodiscard]] bool proven() const { return status == ProofStatus::kProven; }
};

/// Proves that the campaign's model misses no configuration, or finds one that it does. It writes
/// proof.json and proof.html into `out`, by default runs/NAME-proof.
ProofResult Prove(const CampaignSource& source,
                  const std::optional<std::filesystem::path>& out = {},
                  const Control& control = {});

/// The shapes, tolerance and budget are the campaign's keys under `[fit]`.
struct FitOptions {
  std::filesystem::path out;
  bool repair = false;  ///< Keeps the campaign's model, but for what is unproven or alarms often.
};

struct FitResult {
  ProofResult proof;  ///< Of the files that were written.
  bool is_within_tolerance = false;
  std::string text;                ///< The summary that the program prints.
  std::string json;                ///< The text of fit.json.
  std::filesystem::path campaign;  ///< A campaign file that uses the new model.

  [[nodiscard]] bool succeeded() const { return proof.proven() && is_within_tolerance; }
};

/// Writes a model and an SRDF for each robot, and proves them.
FitResult Fit(const CampaignSource& source, const FitOptions& options, const Control& control = {});

}  // namespace nearmiss::harness

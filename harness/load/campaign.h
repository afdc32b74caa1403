#pragma once

#include <memory>

#include "model/io/inputs.h"
#include "model/settings/acceptance_settings.h"
#include "model/settings/cell_notes.h"
#include "model/settings/fit_settings.h"
#include "model/settings/motion_settings.h"
#include "model/settings/proof_settings.h"
#include "model/settings/run_settings.h"
#include "model/settings/search_settings.h"
#include "oracles/external/checker_kind.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {

class Branches;
struct ChainRecord;
struct DocumentSettings;
struct Node;

/// Everything that a campaign file says of one checker in one phase, with its inputs read and
/// checked. Only the harness sees the whole; the other folders get the members that they need.
struct Campaign {
  std::string name;
  std::string phase;  ///< Empty if the file has none.
  std::uint64_t seed = 1;
  Cell cell;
  CellNotes notes;
  CheckerSettings checker;
  OracleSettings oracle;
  FitSettings fit;
  std::vector<SamplerSettings> samplers;
  SearchSettings search;
  ProofSettings proof;
  std::shared_ptr<const MotionSettings> motion;  ///< Null without a scenario or a monitor.
  std::vector<MeasurementSettings> measurements;
  AcceptanceSettings acceptance;
  LogSettings log;
  std::shared_ptr<const DocumentSettings> document;  ///< Null if the file gives none.

  std::filesystem::path file;
  std::vector<std::string> arguments;  ///< As in Provenance.
  std::string resolved_text;  ///< The campaign file with overrides and defaults written in.
  std::vector<InputFile> inputs;
  std::vector<std::string> warnings;
  Assumptions assumptions;
  /// With overrides, but before it was split into parts. Null if it has only one.
  std::shared_ptr<const Node> whole_file;

  // Null unless two arms hold a payload.
  std::shared_ptr<const Branches> branches;
  std::shared_ptr<const ChainRecord> chain;

  /// The assumptions that keep its runs from being accepted.
  [[nodiscard]] Assumptions Doubts() const { return Blocking(assumptions, Stake::kRun); }

  /// For the sampler with this index. It refers to the cell.
  [[nodiscard]] SamplerContext ContextOfSampler(int index) const {
    return {cell, seed, index, search.near};
  }
};

/// A part is one checker in one phase. They come phase by phase.
using CampaignParts = std::vector<Campaign>;

}  // namespace nearmiss

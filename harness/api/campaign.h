#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "base/control.h"
#include "base/input_error.h"
#include "model/cell/cell.h"
#include "oracles/api/callable_checker.h"

namespace nearmiss::harness {

// Throughout this library, bad input throws InputError, and nothing was run. Any other
// std::runtime_error means that the work could not be finished. The library prints nothing: a
// Control hears of progress and warnings, and stops the work. A call replaces only files that
// nearmiss wrote, never an input, and only when the new ones are whole.

/// Tables that change a campaign, as those of a file that `extends` it would.
struct CampaignOverlay {
  std::string name;  ///< What messages call it.
  std::string toml;
  std::filesystem::path folder = {};  ///< Its paths lead from here.
};

/// Where a campaign comes from.
struct CampaignSource {
  /// A campaign file or, for the default campaign of one robot, its URDF or xacro file.
  std::filesystem::path file;
  std::vector<std::string> overrides = {};  ///< Each is KEY=VALUE, as for `--set`.
  /// Takes the place of the campaign's checker, and keeps its margins.
  std::optional<CallableChecker> checker = {};

  // Only with a robot's file.
  std::optional<std::filesystem::path> srdf = {};
  std::optional<std::filesystem::path> model = {};
  std::optional<std::string> geometry = {};       ///< "collision" or "visual".
  std::vector<std::string> xacro_arguments = {};  ///< Each is NAME:=VALUE.

  /// They apply in turn, before the overrides. Without a file, they are the whole campaign.
  std::vector<CampaignOverlay> overlays = {};
};

/// A campaign's cell in one phase, with the settings of its oracle.
struct LoadedCell {
  Cell cell;  ///< A body that is marked `fitted` has no model.
  double distance_cap = 0;
  double cylinder_tolerance = 0;
  std::vector<std::string> warnings = {};
  std::uint64_t seed = 0;
};

/// If the campaign has phases, `phase` must name one. Of several checkers, the first gives the
/// margins.
[[nodiscard]] LoadedCell LoadCell(const CampaignSource& source, const std::string& phase = "",
                                  const Control& control = {});

/// Uniform configurations, one after the other: those that a run with this seed draws, if its first
/// sampler is "random".
[[nodiscard]] std::vector<double> DrawConfigurations(const Cell& cell, std::size_t count,
                                                     std::uint64_t seed);

/// Writes the joints, bodies and pairs that a campaign loads, for people.
void Inspect(const CampaignSource& source, std::ostream& text, const Control& control = {});

struct InspectOptions {
  std::optional<std::filesystem::path> pairs = {};  ///< Where to write the table of pairs, as CSV.
  bool overwrite = false;
};

void Inspect(const CampaignSource& source, const InspectOptions& options, std::ostream& text,
             const Control& control = {});

struct InitOptions {
  std::optional<std::filesystem::path> out = {};  ///< By default ROBOT.toml.
  bool overwrite = false;
  bool writes_file = true;
};

struct InitResult {
  std::filesystem::path file;  ///< Paths in the text are relative to its folder.
  std::string text;
  std::string choices;  ///< For people: which truth, model and SRDF went into it.
};

/// Makes a commented campaign file for a robot's file, with the SRDF and model that lie near it.
InitResult Init(const CampaignSource& robot, const InitOptions& options = {},
                const Control& control = {});

struct ExportOptions {
  std::filesystem::path out = "configurations.csv";
  bool overwrite = false;
};

/// Writes the campaign's configurations as CSV, for a checker that answers elsewhere. Returns how
/// many.
std::int64_t Export(const CampaignSource& source, const ExportOptions& options = {},
                    const Control& control = {});

/// Calls `work`, in which this library uses that many threads. Outside it, it uses all cores.
void WithThreads(int threads, const std::function<void()>& work);

}  // namespace nearmiss::harness

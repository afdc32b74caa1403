#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/required.h"
#include "model/io/setting.h"
#include "samplers/sampler.h"

namespace nearmiss {

/// What a sampler's `planned_samples` counts.
enum class Budget : std::uint8_t {
  kSamples,
  kQueries,  ///< Of the oracle, of which only some become samples.
  kSteps,    ///< Samples, between which it asks the oracle as often as it needs to.
};

/// All that the rest of the program needs to know of a kind of sampler.
struct SamplerTraits {
  Required<Budget> budget;
  /// Its samples are independent and uniform, so the rates and confidence bounds count them.
  Required<bool> is_uniform;
  /// Its samples are the user's rows: none may go unjudged, and their order means nothing.
  Required<bool> is_list;
  /// Its samples depend on the checker's answers. Each checker of a campaign then gets every unit.
  Required<bool> asks_checker;
  /// Each unit tries a few of the pairs, so a run that is cut short may leave some untried.
  Required<bool> takes_pairs_in_turn;
  /// It holds tools at given poses, and a run in which it finds no way to is inconclusive.
  Required<bool> holds_tools;
  /// What the report says if it found nothing, as a clause; null to say nothing.
  Required<const char*> if_empty;
};

/// @throws InputError if its file is bad, or it does not suit the cell.
using SamplerFactory = std::function<std::unique_ptr<Sampler>(const SamplerContext&)>;

/// A row of the table in sampler_kinds.cc.
struct SamplerKind {
  const char* name;
  SamplerTraits traits;
  /// Checks a `[[sampler]]` table of this kind. The cell is complete.
  SamplerFactory (&read)(const Setting& table, const Cell& cell);
};

/// One `[[sampler]]` table.
struct SamplerSettings {
  const SamplerKind* kind;
  SamplerFactory make;
};

constexpr std::int64_t kDefaultRandomCount = 100'000;

[[nodiscard]] SamplerSettings ReadSampler(const Setting& table, const Cell& cell);

/// For a kind that a log names. One that only a later release knows has no special trait.
[[nodiscard]] const SamplerTraits& TraitsOfSampler(std::string_view kind);

/// Gives `settings` to the constructor of each sampler.
template <class Made, class Settings>
[[nodiscard]] SamplerFactory FactoryOf(Settings settings) {
  return [settings = std::move(settings)](const SamplerContext& context) {
    return std::make_unique<Made>(settings, context);
  };
}

/// Reads `count`, and allows no other keys than `kind` and `keys`.
template <class Settings>
[[nodiscard]] Settings ReadCounted(const Setting& table, std::vector<std::string> keys = {}) {
  keys.insert(keys.begin(), {"kind", "count"});
  table.AllowOnly(keys);
  Settings settings;
  settings.count = table.Or("count", settings.count).Count(1);
  return settings;
}

}  // namespace nearmiss

#pragma once

#include <filesystem>
#include <functional>

#include "harness/run/closing.h"
#include "reports/record/variation_record.h"

namespace nearmiss {

constexpr const char* kVariationPage = "study.html";

struct VariationRequest {
  std::string key;
  std::vector<std::string> values;
  std::optional<std::filesystem::path> out;
  bool overwrite = false;
};

struct WrittenVariation {
  VariationRecord record;
  std::filesystem::path folder;
};

/// Judges the campaign at each value of one key, and writes study.json, study.html and study.md.
/// `read` gives the campaign with one more KEY=VALUE.
/// @throws InputError if any value's campaign is bad; nothing was run.
[[nodiscard]] WrittenVariation RunVariation(
    const std::function<CampaignParts(const std::string& assignment)>& read,
    const VariationRequest& request, const TimeLimit& limit);

}  // namespace nearmiss

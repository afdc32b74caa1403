#include "model/settings/assumption.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "base/transformed.h"

namespace nearmiss {

std::string Assumption::Id() const {
  std::vector<std::string> words = about;
  std::ranges::sort(words);
  words.insert(words.begin(), kind);
  return StableId('A', words);
}

Assumption Checked(std::string kind, std::vector<std::string> about, std::string text) {
  return {std::move(kind), AssumptionStatus::kChecked, std::move(about), std::move(text)};
}

Assumption Declared(std::string kind, std::vector<std::string> about, std::string text) {
  return {std::move(kind), AssumptionStatus::kDeclared, std::move(about), std::move(text)};
}

Assumption Open(std::string kind, std::vector<std::string> about, std::string text,
                std::string remedy, std::string campaign_lines, Stake stake) {
  return {std::move(kind),
          AssumptionStatus::kOpen,
          std::move(about),
          std::move(text),
          std::move(remedy),
          std::move(campaign_lines),
          stake};
}

Assumptions Blocking(const Assumptions& assumptions, Stake claim) {
  return Filtered(assumptions, [&](const Assumption& one) { return one.Blocks(claim); });
}

const char* NameOf(AssumptionStatus status) {
  return std::array{"checked", "declared", "open"}.at(static_cast<std::size_t>(status));
}

const char* NameOf(Stake stake) {
  return std::array{"run and proof", "run", "proof"}.at(static_cast<std::size_t>(stake));
}

std::string StableId(char letter, const std::vector<std::string>& words) {
  std::uint64_t hash = 0xcbf29ce484222325;  // 64-bit FNV-1a.
  for (const char c : fmt::to_string(fmt::join(words, "\n"))) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  return fmt::format("{}-{:010x}", letter, hash >> 24U);
}

}  // namespace nearmiss

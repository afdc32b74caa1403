#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "harness/load/campaign.h"

namespace nearmiss::test {

/// A temporary folder for input files.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::filesystem::path Write(const std::string& name, std::string_view bytes);
  /// Writes campaign.toml and reads it.
  Campaign Load(std::string_view toml, const std::vector<std::string>& overrides = {});
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// The message of the InputError that `action` throws, or "no error".
std::string ErrorOf(const std::function<void()>& action);

/// A `[[sampler]]` table of this kind, with these lines of TOML.
[[nodiscard]] SamplerSettings SamplerOf(const std::string& kind, const std::string& keys,
                                        const Cell& cell);

[[nodiscard]] std::unique_ptr<Sampler> MakeSampler(const Campaign& campaign, int index);

}  // namespace nearmiss::test

#include "tests/support/scratch.h"

#include <cstdlib>
#include <fstream>

#include "base/input_error.h"
#include "harness/load/campaign_file.h"

namespace nearmiss::test {

Scratch::Scratch() {
  std::string pattern = (std::filesystem::temp_directory_path() / "nearmiss-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::runtime_error("cannot make a temporary folder");
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::Write(const std::string& name, std::string_view bytes) {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

Campaign Scratch::Load(std::string_view toml, const std::vector<std::string>& overrides) {
  return ReadCampaign(Write("campaign.toml", toml), {overrides}).front();
}

std::string ErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

SamplerSettings SamplerOf(const std::string& kind, const std::string& keys, const Cell& cell) {
  Inputs inputs({});
  Node table = ParseToml("kind = '" + kind + "'\n" + keys, "test", {});
  return ReadSampler(Setting(table, "sampler", inputs), cell);
}

std::unique_ptr<Sampler> MakeSampler(const Campaign& campaign, int index) {
  return campaign.samplers.at(index).make(campaign.ContextOfSampler(index));
}

}  // namespace nearmiss::test

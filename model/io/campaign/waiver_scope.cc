#include "model/io/campaign/waiver_scope.h"

#include <fmt/core.h>
#include <algorithm>
#include "base/suggest.h"
#include "model/io/setting.h"

namespace nearmiss {

void SelectWaivers(std::vector<PartDocument>& parts, Inputs& inputs) {
  std::vector<std::string> phases;
  std::vector<std::string> checkers;
  for (PartDocument& part : parts) {
    const std::optional<Setting> name =
        Setting(part.document, "", inputs).Section("checker").Find("name");
    phases.push_back(part.phase);
    checkers.push_back(name ? name->Text() : "");
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Node* acceptance = parts[i].document.Find("acceptance");
    Node* waivers = acceptance != nullptr ? acceptance->Find("waiver") : nullptr;
    if (waivers == nullptr || waivers->kind != Node::Kind::kArray) continue;
    const auto fits = [&](Node& waiver, const std::string& key,
                          const std::vector<std::string>& names) {
      const std::optional<Setting> scope = Setting(waiver, "acceptance.waiver", inputs).Find(key);
      if (!scope) return true;
      bool is_named = false;
      for (const Setting& name : scope->OneOrMany()) {
        if (std::ranges::count(names, name.Name()) == 0)
          name.Fail(fmt::format("names \"{}\", which is no {} of the campaign; {}", name.Name(),
                                key, Suggest(name.Name(), names)));
        is_named = is_named || name.Name() == names[i];
      }
      waiver.children.remove_if([&](const Node& entry) { return entry.key == key; });
      return is_named;
    };
    waivers->children.remove_if([&](Node& waiver) {
      const bool fits_phase = fits(waiver, "phase", phases);
      return !fits(waiver, "checker", checkers) || !fits_phase;
    });
  }
}

}  // namespace nearmiss

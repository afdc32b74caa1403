#include "model/io/campaign/unused_keys.h"

#include <fmt/core.h>

namespace nearmiss {

void NoteUnusedKeys(const Setting& table, const std::vector<std::string>& keys,
                    std::string_view reason) {
  for (const std::string& key : keys) {
    if (const std::optional<Setting> unused = table.Find(key)) {
      unused->Assume(Checked("unused-key", {}, fmt::format("is not used, since {}", reason)));
    }
  }
}

}  // namespace nearmiss

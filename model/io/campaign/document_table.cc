#include "model/io/campaign/document_table.h"

#include "model/settings/document_settings.h"

namespace nearmiss {

std::shared_ptr<const DocumentSettings> ReadDocumentTable(const Setting& top) {
  const std::optional<Setting> table = top.Find("document");
  if (!table) return nullptr;
  table->AllowOnly({"title", "number", "issue"});
  const auto word = [&](std::string_view key) {
    const std::optional<Setting> value = table->Find(key);
    return value ? value->Word() : "";
  };
  return std::make_shared<DocumentSettings>(
      DocumentSettings{word("title"), word("number"), word("issue")});
}

}  // namespace nearmiss

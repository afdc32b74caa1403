#include "model/settings/document_settings.h"
#include "reports/record/stored_types.h"

namespace nearmiss {

NEARMISS_JSON(DocumentSettings, title, number, issue)

}  // namespace nearmiss

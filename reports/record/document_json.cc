#include "model/settings/document_settings.h"
#include "reports/record/stored_types.h"

namespace nearmiss {

NEARMISS_JSON(DocumentSettings::Signatory, role, name)
NEARMISS_JSON(DocumentSettings::Requirement, id, text, criteria, phases, checkers)
NEARMISS_JSON(DocumentSettings, title, number, issue, signatories, requirements)

}  // namespace nearmiss

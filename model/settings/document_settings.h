#pragma once

#include <string>

namespace nearmiss {

/// What heads the report as a document of the user's organisation. It changes no verdict.
struct DocumentSettings {
  std::string title;
  std::string number;
  std::string issue;
};

}  // namespace nearmiss

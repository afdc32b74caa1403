#pragma once

#include <string>
#include <vector>

namespace nearmiss {

/// What heads the report as a document of the user's organisation. It changes no verdict.
struct DocumentSettings {
  struct Signatory {
    std::string role;
    std::string name;
  };

  /// One of the user's own, and the criteria that verify it.
  struct Requirement {
    std::string id;
    std::string text;
    std::vector<std::string> criteria;  ///< Whole identifiers, such as MISS-N; at least one.
    // The parts that it applies to. Empty means all.
    std::vector<std::string> phases;
    std::vector<std::string> checkers;

    bool operator==(const Requirement&) const = default;
  };

  std::string title;
  std::string number;
  std::string issue;
  std::vector<Signatory> signatories = {};
  std::vector<Requirement> requirements = {};
};

}  // namespace nearmiss

#pragma once

#include <vector>

#include "base/input_error.h"
#include "model/settings/assumption.h"

namespace nearmiss {

class Inputs;

/// What reading a table assumed at one place of its file.
struct TableNote {
  Place place;
  Assumption assumption;
  bool warns = true;  ///< The user should hear of it at once.
};
using TableNotes = std::vector<TableNote>;

/// Hands them to `inputs`, each as about its file too. None stands in the way of a proof.
void AssumeNotes(const TableNotes& notes, Inputs& inputs);

}  // namespace nearmiss

#include "model/io/table/table_note.h"

#include "model/io/inputs.h"

namespace nearmiss {

void AssumeNotes(const TableNotes& notes, Inputs& inputs) {
  for (const TableNote& note : notes) {
    Assumption assumption = note.assumption;
    assumption.about.insert(assumption.about.begin(), inputs.Relative(note.place.file));
    if (assumption.status == AssumptionStatus::kOpen) assumption.stake = Stake::kRun;
    if (note.warns) {
      inputs.Warn(note.place, std::move(assumption));
    } else {
      assumption.text = note.place.Say(assumption.text);
      inputs.Assume(std::move(assumption));
    }
  }
}

}  // namespace nearmiss

#pragma once

#include <vector>

#include "model/cell/cell.h"
#include "model/io/campaign/pair_csv.h"
#include "model/io/campaign/phase_tables.h"

// Between the rows of a table of pairs and the entries of a campaign's `[pairs]`. Rows become
// entries before anything else reads them, so phases, logs and comparisons see no difference.

namespace nearmiss {

/// Moves the entries of the `[[pairs.also]]` tables, and then the rows of each `pairs.table`, into
/// the lists of `[pairs]`. TOML allows one `[pairs]` in a file, so the lines that we print for
/// pasting have that other form.
void JoinPairLists(Node& document, Inputs& inputs);

/// Takes out of each part the entries that name another phase.
void SelectPairEntries(std::vector<PartDocument>& parts, Inputs& inputs);

/// Holds the rows that declare nothing against the finished cell, gives it their reasons, and takes
/// them out of the document.
void CheckDescribedPairs(Node& document, Inputs& inputs, Cell& cell);

/// One part's table: the entries of its resolved campaign as they stand, and then each other pair
/// that is allowed or excluded.
[[nodiscard]] std::vector<PairRow> PairRowsOf(const std::string& resolved_text, const Cell& cell);

/// One table for the parts of a campaign, each of which is a phase's name and its rows.
[[nodiscard]] std::vector<PairRow> JoinPairRows(
    const std::vector<std::pair<std::string, std::vector<PairRow>>>& parts);

}  // namespace nearmiss

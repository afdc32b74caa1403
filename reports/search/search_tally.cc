#include "reports/search/search_tally.h"

namespace nearmiss {

SearchTally::SearchTally(const Campaign&, const RunRecord&) {}
SearchTally::SearchTally(std::string_view, const RunRecord&) {}
void SearchTally::Add(const JudgedUnit&) {}
std::string SearchTally::Save() const { return {}; }
void SearchTally::Merge(std::string_view) {}
void SearchTally::Finish(RunRecord&) const {}

}  // namespace nearmiss

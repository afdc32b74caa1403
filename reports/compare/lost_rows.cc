#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/billionths.h"
#include "base/bytes.h"
#include "base/figures.h"
#include "base/files.h"
#include "base/named.h"
#include "base/supervision.h"
#include "reports/compare/weakenings.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

struct LoggedList {
  std::string name;
  const InputRecord* file = nullptr;
  std::size_t first_row = 0;  ///< If the log keeps all.
  std::size_t rows = 0;
};

std::vector<LoggedList> ListsOf(const LoggedCampaign& run) {
  std::vector<LoggedList> lists;
  const Node* tables = ValueAt(&run.root(), "sampler");
  std::size_t first_row = 0;
  std::size_t index = 0;
  for (const SamplerRecord& sampler : run.part().statistics.samplers) {
    const auto rows = static_cast<std::size_t>(sampler.counts[kNominal].Samples());
    if (TraitsOfSampler(sampler.kind).is_list) {
      const bool has_table = tables != nullptr && index < tables->children.size();
      const Node* file =
          has_table ? ValueAt(&*std::next(tables->children.begin(), index), "file") : nullptr;
      lists.push_back({TextIn(file), run.FileOf(file), first_row, rows});
    }
    first_row += rows;
    ++index;
  }
  return lists;
}

/// Calls `visit(bytes)` for each row, with the values of `joints` in billionths, so that a file
/// that is saved again in other units keeps its rows.
template <class Visit>
void ForEachListRow(const PartReader& log, const LoggedList& list,
                    const std::vector<JointRecord>& joints, Visit visit) {
  constexpr std::size_t kRowsInARead = 16'384;
  const PartRecord& part = log.record();
  std::vector<int> columns;
  for (const JointRecord& joint : joints) {
    if (const int column = IndexOf(part.cell.joints, joint.name); column >= 0)
      columns.push_back(column);
  }
  for (std::size_t done = 0; done < list.rows; done += kRowsInARead) {
    ThrowIfCancelled();
    const std::vector<double> q =
        log.ReadSamples(list.first_row + done, std::min(kRowsInARead, list.rows - done)).q;
    for (std::size_t row = 0; row < q.size(); row += part.cell.joints.size()) {
      ByteWriter values;
      for (const int column : columns) values.Put(InBillionths(q[row + column]));
      visit(std::move(values.bytes));
    }
  }
}

/// Whether the later file, if it is at hand, is the earlier one with lines added, as the witnesses
/// of a nightly job are.
bool HasGrownFrom(const LoggedList& was, const LoggedList& is, const Provenance& run) {
  const std::filesystem::path file = FolderOf(run.campaign_file) / is.file->path;
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent)) return false;
  const std::string bytes = ReadFile(file, {file.string()});
  std::size_t length = 0;
  for (std::size_t line = 0; line <= was.rows; ++line) {  // The first is the header.
    length = bytes.find('\n', length) + 1;
    if (length == 0) return false;
  }
  return Sha256(bytes) == is.file->sha256 &&
         Sha256(std::string_view(bytes).substr(0, length)) == was.file->sha256;
}

}  // namespace

void FindLostRows(const std::array<const LoggedCampaign*, 2>& campaigns,
                  const std::array<const PartReader*, 2>& logs, Weakenings& found) {
  const PartRecord& before = campaigns[0]->part();
  const PartRecord& after = campaigns[1]->part();
  const bool has_rows = before.keeps_all && after.keeps_all;
  const std::vector<LoggedList> lists = ListsOf(*campaigns[1]);
  std::unordered_set<std::string> judged;
  for (const LoggedList& was : ListsOf(*campaigns[0])) {
    const auto holds_it = [&](const LoggedList& is) {
      return was.file != nullptr && is.file != nullptr && is.rows >= was.rows &&
             (is.file->sha256 == was.file->sha256 ||
              (!has_rows && HasGrownFrom(was, is, after.provenance)));
    };
    if (was.rows == 0 || std::ranges::any_of(lists, holds_it)) continue;
    if (!has_rows) {
      found.Add(
          "A list is gone or has changed, and a log that keeps only findings cannot show that "
          "its rows are still judged",
          was.name);
      continue;
    }
    for (const LoggedList& is : judged.empty() ? lists : std::vector<LoggedList>()) {
      ForEachListRow(*logs[1], is, before.cell.joints,
                     [&](std::string row) { judged.insert(std::move(row)); });
    }
    std::int64_t lost = 0;
    ForEachListRow(*logs[0], was, before.cell.joints,
                   [&](const std::string& row) { lost += judged.contains(row) ? 0 : 1; });
    if (lost > 0) {
      found.Add("The campaign is weakened by rows that are no longer listed",
                fmt::format("{} of {}", FormatCount(lost), was.name));
    }
  }
}

}  // namespace nearmiss

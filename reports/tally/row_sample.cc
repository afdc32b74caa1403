#include "reports/tally/row_sample.h"

#include "base/bytes.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

std::string EncodedRow(const JudgedUnit& unit, std::size_t i) {
  SampleColumns row;
  row.Append(unit, i);
  ByteWriter out;
  row.Encode(out);
  return std::move(out.bytes);
}

}  // namespace

std::string* RowSample::Admit(const Group& group, const Ticket& ticket) {
  std::map<Ticket, std::string>& rows = drawn_[group];
  if (std::ssize(rows) >= rows_per_group_) {
    if (ticket >= rows.rbegin()->first) return nullptr;
    rows.erase(std::prev(rows.end()));
  }
  return &rows[ticket];
}

void RowSample::Add(const JudgedUnit& unit, const std::vector<Finding*>& findings) {
  if (rows_per_group_ == 0) return;
  // The complement keeps the lots apart from the numbers that the sampler drew.
  RandomStream lots(seed_, ~static_cast<std::uint64_t>(unit.sampler), unit.number);
  for (std::size_t i = 0; i < unit.size(); ++i) {
    const Outcome worst = unit.OutcomeAt(i, kWorstCase);
    const Group group = {
        unit.sampler, static_cast<int>(unit.OutcomeAt(i, kNominal)), static_cast<int>(worst),
        HasMaskedMiss(unit, i, kNominal) || HasMaskedMiss(unit, i, kWorstCase) ? 1 : 0,
        (worst == Outcome::kFalsePositive ? unit.checker.at(i, kWorstCase)
                                          : unit.oracle[i][kWorstCase])
            .pair};
    const Ticket ticket{lots.Next(), {unit.sampler, unit.number, static_cast<std::int64_t>(i)}};
    if (std::string* row = Admit(group, ticket)) *row = EncodedRow(unit, i);
  }
  for (const Finding* finding : findings) {
    const RowOrigin& origin = finding->origin;
    if (origin[0] == unit.sampler && origin[1] == unit.number)
      witnesses_[origin] = EncodedRow(unit, origin[2]);
  }
}

std::string RowSample::Save(const std::vector<Finding*>& findings) const {
  ByteWriter out;
  for (const auto& [group, rows] : drawn_) {
    for (const auto& [ticket, row] : rows) {
      out.Put(group);
      out.Put(ticket);
      out.PutAll(row);
    }
  }
  for (const Finding* finding : findings) {
    if (!witnesses_.contains(finding->origin)) continue;
    out.Put(Group{kNone});
    out.Put(Ticket{0, finding->origin});
    out.PutAll(witnesses_.at(finding->origin));
  }
  return std::move(out.bytes);
}

void RowSample::Merge(std::string_view saved) {
  for (ByteReader in{saved}; !in.bytes.empty();) {
    const auto group = in.Take<Group>();
    const auto ticket = in.Take<Ticket>();
    std::string row;
    in.TakeAll(row);
    std::string* const place =
        group[0] == kNone ? &witnesses_[ticket.origin] : Admit(group, ticket);
    if (place != nullptr) *place = std::move(row);
  }
}

KeptRows RowSample::Rows(const std::vector<Finding*>& findings) const {
  KeptRows kept;
  for (const auto& group : drawn_) {
    for (const auto& [ticket, row] : group.second) kept[ticket.origin].Decode(row);
  }
  for (const Finding* finding : findings) {
    if (witnesses_.contains(finding->origin))
      kept[finding->origin].Decode(witnesses_.at(finding->origin));
  }
  return kept;
}

}  // namespace nearmiss

#include "reports/log/log_work.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/input_error.h"
#include "base/supervision.h"
#include "reports/log/log_reader.h"
#include "reports/log/log_writer.h"
#include "reports/log/merged_work.h"

namespace nearmiss {

namespace {

constexpr const char* kPlanDataset = "/work/plan";
constexpr const char* kStateDataset = "/work/state";
/// A row for each UnitRun: its sampler, first unit, samples, rows, count and stride. An older log
/// lacks the last two.
constexpr const char* kUnitsDataset = "/work/units";
constexpr std::size_t kUnitColumns = 6;
constexpr std::size_t kOlderUnitColumns = 4;
constexpr std::size_t kUnitsBuffered = 2048;

std::string ReadBytes(const Hdf5File& file, const char* dataset) {
  const auto bytes = file.Read<std::uint8_t>(dataset);
  return {bytes.begin(), bytes.end()};
}

void WriteBytes(Hdf5File& file, const char* dataset, const std::string& bytes) {
  file.Write(dataset, std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
}

std::string GroupOfPart(const Plan& plan, std::size_t part) {
  return part == 0 ? "" : PartGroup(plan.parts[part].record.phase, plan.parts[part].record.checker);
}

class LogSource final : public WorkSource {
 public:
  LogSource(std::filesystem::path log, const Plan& plan) : log_(std::move(log)) {
    for (std::size_t part = 0; part < plan.parts.size(); ++part)
      groups_.push_back(GroupOfPart(plan, part));
  }

  [[nodiscard]] std::string State() const override {
    return ReadBytes(Hdf5File::Open(log_), kStateDataset);
  }

  void Seek(int part, int sampler, std::size_t rows_at_once) override {
    place_ = {part, sampler};
    rows_at_once_ = rows_at_once;
    columns_ = std::max(Open().Read<std::int64_t>(kUnitsDataset, 0, 1).size(), kOlderUnitColumns);
  }

  std::optional<SampleBlock> Next(bool with_rows) override {
    for (Place& at = place_;;) {
      if (at.in_units + columns_ > at.units.size()) {
        at.units_read += at.units.size() / columns_;
        at.units = Open().Read<std::int64_t>(kUnitsDataset, at.units_read, kUnitsBuffered);
        at.in_units = 0;
        if (at.units.size() < columns_) return std::nullopt;
      }
      const std::span entry = std::span(at.units).subspan(at.in_units, columns_);
      if (entry[0] > at.sampler) return std::nullopt;
      at.in_units += columns_;
      const std::size_t first = std::exchange(at.row, at.row + entry[3]);
      if (entry[0] < at.sampler) continue;
      SampleBlock block{{at.part, at.sampler, entry[1], entry[2]}};
      if (columns_ >= kUnitColumns)
        std::tie(block.count, block.stride) = std::pair(entry[4], entry[5]);
      if (with_rows) ReadRows(first, entry[3], block.rows);
      for (std::int64_t& index : block.rows.index) index -= at.samples;
      at.samples += block.count * block.samples;
      return block;
    }
  }

 private:
  struct Place {
    int part = 0;
    int sampler = 0;
    std::vector<std::int64_t> units = {};
    std::size_t units_read = 0;  ///< Before those.
    std::size_t in_units = 0;
    std::size_t row = 0;
    std::int64_t samples = 0;  ///< Of this sampler, so far.
    SampleColumns rows = {};
    std::size_t rows_read = 0;  ///< Before those.
  };

  /// Opened anew each time, since there may be thousands of shards.
  [[nodiscard]] Hdf5File Open() const {
    return Hdf5File::Open(log_).Under(groups_.at(place_.part));
  }

  void ReadRows(std::size_t first, std::size_t count, SampleColumns& rows) {
    if (count == 0) return;
    if (first + count > place_.rows_read + place_.rows.size()) {
      const Hdf5File file = Open();
      place_.rows_read = first;
      ForEachColumn(
          [&]<class T>(const std::string& dataset, std::vector<T>& values) {
            if (file.Rows(dataset) < first + count)
              throw std::runtime_error(log_.string() + ": " + dataset + " is cut short");
            values = file.Read<T>(dataset, first, std::max(count, rows_at_once_));
          },
          place_.rows);
    }
    rows.Append(place_.rows, first - place_.rows_read, count);
  }

  std::filesystem::path log_;
  std::vector<std::string> groups_;
  Place place_;
  std::size_t rows_at_once_ = 0;
  std::size_t columns_ = 0;
};

/// Lists the units that a log holds.
class UnitList {
 public:
  explicit UnitList(Hdf5File& file) : file_(file) {
    file.Write(kUnitsDataset, entries_, {kUnitColumns, "", kUnitsBuffered});
  }

  void Add(const UnitRun& units, std::int64_t rows) {
    if (rows == 0 && open_ && open_->Extend(units)) return;
    Close();
    open_ = units;
    if (rows > 0) Close(rows);
    if (entries_.size() >= kUnitColumns * kUnitsBuffered) Flush();
  }

  void Flush() {
    Close();
    file_.Append(kUnitsDataset, std::exchange(entries_, {}));
  }

 private:
  void Close(std::int64_t rows = 0) {
    if (const std::optional<UnitRun> run = std::exchange(open_, std::nullopt))
      entries_.insert(entries_.end(),
                      {run->sampler, run->unit, run->samples, rows, run->count, run->stride});
  }

  Hdf5File& file_;
  std::optional<UnitRun> open_;
  std::vector<std::int64_t> entries_;
};

void WriteRows(WorkSources& sources, const KeptRows& sampled, int part, bool with_units,
               LogWriter& writer, PartRecord& record) {
  std::multimap<RowOrigin, Finding*> witnesses;
  for (Finding& finding : record.findings) witnesses.emplace(finding.origin, &finding);
  auto witness = witnesses.begin();
  auto drawn = sampled.begin();
  std::optional<UnitList> list;
  if (with_units) list.emplace(writer.file());
  std::int64_t written = 0;
  std::int64_t samples = 0;
  const std::int64_t all_samples = record.Samples();
  for (int sampler = kScenarios; sampler < std::ssize(record.statistics.samplers); ++sampler) {
    const auto next_marked = [&] {
      RowOrigin first = {sampler, MergedWork::kNoUnit, 0};
      if (drawn != sampled.end()) first = std::min(first, drawn->first);
      if (witness != witnesses.end()) first = std::min(first, witness->first);
      return first[1];
    };
    MergedWork work(sources, part, sampler);
    while (std::optional<SampleBlock> piece = work.Next(next_marked())) {
      const UnitRun& units = *piece;
      SampleColumns& rows = piece->rows;
      if (list) list->Add(units, std::ssize(rows.index));
      if (sampler == kScenarios) continue;
      const RowOrigin end = {sampler, units.Last() + 1, 0};
      const auto index_of = [&](const RowOrigin& origin) {
        return (origin[1] - units.unit) / units.stride * units.samples + origin[2];
      };
      for (; drawn != sampled.end() && drawn->first < end; ++drawn) {
        rows.Append(drawn->second, 0, 1);
        rows.index.back() = index_of(drawn->first);
      }
      for (; witness != witnesses.end() && witness->first < end; ++witness) {
        witness->second->sample =
            written +
            (std::ranges::find(rows.index, index_of(witness->first)) - rows.index.begin());
      }
      samples += units.count * units.samples;
      writer.Append(sampler, units.count * units.samples, rows);
      if (rows.size() == 0) continue;
      written += std::ssize(rows.index);
      ShowProgress(FractionOf(samples, all_samples));
    }
  }
  if (list) list->Flush();
  if (samples != all_samples) {
    throw std::runtime_error(
        fmt::format("{} samples are stored, but {} were counted", samples, all_samples));
  }
}

}  // namespace

std::optional<StoredWork> ReadLogWork(const std::filesystem::path& log) {
  const Hdf5File file = OpenLog(log);
  if (!file.Has("/work")) return std::nullopt;
  try {
    StoredWork work{LoadPlan(ReadBytes(file, kPlanDataset))};
    work.sources.push_back(std::make_unique<LogSource>(log, work.plan));
    return work;
  } catch (const std::runtime_error& damage) {
    ThrowDamaged(log, damage.what());
  }
}

std::pair<std::string, std::int64_t> ReadJournalOfLog(const std::filesystem::path& log) {
  const Hdf5File file = OpenLog(log);
  return {file.TextAttribute("run").value_or(""), file.NumberAttribute("generation").value_or(0)};
}

void WriteLog(const std::filesystem::path& log, StoredWork& work,
              const std::vector<KeptRows>& sampled, const std::optional<std::string>& state,
              RunRecord& run) {
  BeginStep("Writing the log");
  LogWriter first(log, run.parts.front());
  WriteRows(work.sources, sampled.front(), 0, state.has_value(), first, run.parts.front());
  for (int part = 1; part < std::ssize(run.parts); ++part) {
    PartRecord& record = run.parts[part];
    LogWriter writer(first.file().Under(GroupOfPart(work.plan, part)), record);
    WriteRows(work.sources, sampled[part], part, state.has_value(), writer, record);
    writer.FinishPart(record, record.assessment.verdict);
  }
  if (state) {
    WriteBytes(first.file(), kPlanDataset, SavePlan(work.plan));
    WriteBytes(first.file(), kStateDataset, *state);
  }
  first.file().SetAttribute("run", work.plan.run);
  first.file().SetAttribute("generation", work.plan.generation);
  run.digest = first.Finish(run);
}

}  // namespace nearmiss

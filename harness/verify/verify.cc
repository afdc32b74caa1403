#include "harness/verify/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "base/files.h"
#include "base/supervision.h"
#include "harness/verify/log_audit.h"
#include "reports/log/journal.h"
#include "reports/log/log_digest.h"
#include "reports/log/log_writer.h"
#include "reports/record/record_json.h"
#include "reports/verdict/assessment.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

/// An older log cannot be assessed anew, but each of its criteria must follow from its own figures,
/// and those on misses from the counts.
bool FollowsFromFigures(const Criterion& row, const PartRecord& part) {
  const Counts& counts = part.statistics.counts[row.id.ends_with("-W") ? kWorstCase : kNominal];
  if (row.result != Result::kPassed || !row.limit_value || !row.measured_value) return true;
  double measured = *row.measured_value;
  if (std::ranges::none_of(part.findings, &Finding::waived)) {
    if (row.id.starts_with("MISS-")) measured = static_cast<double>(counts.false_negatives);
    if (row.id.starts_with("MASK-")) measured = static_cast<double>(counts.masked_misses);
  }
  return row.is_minimum ? measured >= *row.limit_value : measured <= *row.limit_value;
}

class Verifier {
 public:
  Verifier(const fs::path& log, std::size_t sample) : file_(OpenLog(log)), sample_(sample) {
    result_.log = log.string();
  }

  Verification Run(const std::optional<fs::path>& inputs) {
    if (Journal::Beside(result_.log).Exists())
      result_.unchecked.emplace_back("the journal beside the log, which may hold later work");
    Check("digest", [&] { return CheckDigest(); });
    Check("record", [&] { return CheckRecord(); });
    if (!reader_) {
      result_.unchecked.emplace_back("everything that needs the record");
      return std::move(result_);
    }
    const fs::path folder = inputs.value_or(FolderOf(reader_->run().provenance().campaign_file));
    Check("rows", [&] { return CheckRows(); });
    Check("verdict", [&] { return CheckVerdicts(); });
    Check("inputs", [&] { return CheckInputs(folder); });
    Check("audit", [&] { return CheckTruth(folder); });
    return std::move(result_);
  }

 private:
  /// `check` returns its extent. Damage that ends it is a difference too.
  void Check(const char* name, const std::function<std::string()>& check) {
    const std::size_t earlier = result_.differences.size();
    std::string extent;
    try {
      extent = check();
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& damage) {
      result_.differences.emplace_back(damage.what());
    }
    result_.checks.push_back({name, std::move(extent), result_.differences.size() - earlier});
  }

  static void AddFor(const PartRecord& part, const std::vector<std::string>& clauses,
                     std::vector<std::string>& to) {
    for (const std::string& clause : clauses)
      to.push_back(part.PartName().empty() ? clause : part.PartName() + ": " + clause);
  }

  [[nodiscard]] const std::vector<PartRecord>& parts() const { return reader_->run().parts; }

  std::string CheckDigest() {
    BeginStep("Checking the digest");
    result_.digest = DigestOfLog(file_);
    result_.differences = FindEdits(file_, DigestScope::kAll);
    return result_.digest.empty() ? "" : "every dataset and attribute";
  }

  std::string CheckRecord() {
    BeginStep("Reading the log");
    const RunRecord& run = reader_.emplace(result_.log, LogReader::Edits::kAllowed).run();
    result_.verdict = VerdictOf(run);
    if (reader_->LacksItsDigest()) {
      result_.differences.emplace_back(kDigestRemoved);
    } else if (run.digest.empty()) {
      result_.unchecked.emplace_back(
          "the digest, which an earlier release did not write; so an edit shows only where it "
          "contradicts the rest");
    }
    for (const std::string& name : FindOtherEntries(file_, WriteCopiesOfRecord(run)))
      result_.differences.push_back(name + " does not agree with the record");
    return "the datasets and attributes that repeat it";
  }

  std::string CheckRows() {
    // Whoever edits a log cannot know which rows will be drawn, and yet each check draws the same.
    const std::string hash = Sha256(result_.digest + file_.ReadText("/record"));
    const std::uint64_t seed = std::stoull(hash.substr(0, 16), nullptr, 16);
    drawn_.resize(parts().size());
    std::int64_t rows = 0;
    std::int64_t samples = 0;
    for (std::size_t i = 0; i < parts().size(); ++i) {
      BeginStep("Counting the rows");
      const PartReader part = reader_->Part(i);
      Recount recount = RecountRows(part, seed + i, sample_);
      AddFor(parts()[i], recount.differences, result_.differences);
      drawn_[i] = std::move(recount.sample);
      rows += static_cast<std::int64_t>(part.rows());
      samples += parts()[i].Samples();
    }
    if (rows < samples) {
      const bool is_bounded = std::ranges::any_of(parts(), &PartRecord::rows_per_group);
      result_.unchecked.push_back(CountOf(samples - rows, "sample") +
                                  (is_bounded ? "" : " with no wrong answer") +
                                  ", whose rows the log does not keep");
    }
    return CountOf(rows, "row") + ", counted again";
  }

  void CheckAssessment(const PartRecord& part, const Assessment& stored) {
    std::vector<std::string> clauses;
    if (stored.verdict != part.assessment.verdict) {
      clauses.push_back(fmt::format("the stored verdict is {}, and the evidence gives {}",
                                    NameOf(stored.verdict), NameOf(part.assessment.verdict)));
    }
    for (const Criterion& row : stored.criteria) {
      const auto derived = std::ranges::find(part.assessment.criteria, row.id, &Criterion::id);
      if (derived == part.assessment.criteria.end() || derived->result != row.result ||
          (!part.acceptance && !FollowsFromFigures(row, part))) {
        clauses.push_back(
            fmt::format("criterion {} is stored as {}, which the evidence does not give", row.id,
                        NameOf(row.result)));
      }
    }
    AddFor(part, clauses, result_.differences);
  }

  std::string CheckVerdicts() {
    const std::size_t earlier = result_.differences.size();
    for (std::size_t i = 0; i < parts().size(); ++i)
      CheckAssessment(parts()[i], RecordFromJson(reader_->Group(i).ReadText("/record")).assessment);
    const Verdict stated = StatedVerdict(file_.ReadText("/record"));
    if (stated != result_.verdict && result_.differences.size() == earlier) {
      result_.differences.push_back(
          fmt::format("the run is stored as {}, and the evidence gives {}", NameOf(stated),
                      NameOf(*result_.verdict)));
    }
    if (parts().front().acceptance) return "derived again from the evidence";
    result_.unchecked.emplace_back("the assumptions, which an earlier release did not record");
    return "derived again from the stored criteria";
  }

  std::string CheckInputs(const fs::path& folder) {
    BeginStep("Checking the input files");
    std::map<std::string, std::string> hashes;
    for (const PartRecord& part : parts()) {
      for (const InputRecord& input : part.provenance.inputs) hashes[input.path] = input.sha256;
    }
    std::int64_t at_hand = 0;
    for (const auto& [path, sha256] : hashes) {
      ThrowIfCancelled();
      const fs::path file = folder / path;
      try {
        if (Sha256OfFile(file, {file.string()}) != sha256)
          result_.differences.push_back("the input " + file.string() +
                                        " has changed since the run");
        ++at_hand;
      } catch (const InputError&) {
        result_.unchecked.push_back("the input " + file.string() + ", which is not at hand");
      }
    }
    return at_hand == 0 ? "" : FormatCount(at_hand) + " of " + CountOf(std::ssize(hashes), "file");
  }

  std::string CheckTruth(const fs::path& folder) {
    std::int64_t rows = 0;
    std::int64_t witnesses = 0;
    for (std::size_t i = 0; i < drawn_.size(); ++i) {
      const LogAudit audit = AuditLoggedPart(parts()[i], drawn_[i], folder);
      AddFor(parts()[i], audit.differences, result_.differences);
      AddFor(parts()[i], audit.unchecked, result_.unchecked);
      rows += audit.rows;
      witnesses += audit.witnesses;
    }
    if (rows + witnesses == 0) return "";
    return fmt::format("{} and {}, judged again", CountOf(rows, "row"),
                       CountOf(witnesses, "witness", "witnesses"));
  }

  Hdf5File file_;
  std::size_t sample_;
  std::optional<LogReader> reader_;
  std::vector<std::vector<LoggedRow>> drawn_;  ///< For each part.
  Verification result_;
};

}  // namespace

Verification VerifyLog(const fs::path& log, const std::optional<fs::path>& inputs,
                       std::size_t sample) {
  return Verifier(log, sample).Run(inputs);
}

}  // namespace nearmiss

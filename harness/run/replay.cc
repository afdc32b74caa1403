#include "harness/run/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/figures.h"
#include "base/files.h"
#include "base/named.h"
#include "base/quoting.h"
#include "base/suggest.h"
#include "base/supervision.h"
#include "base/text.h"
#include "harness/judge/judge.h"
#include "harness/load/campaign_file.h"
#include "harness/output/output.h"
#include "harness/run/job.h"
#include "harness/scenario/motion_replay.h"
#include "model/geometry/chain_gap.h"
#include "model/io/inputs.h"
#include "model/io/table/joint_csv.h"
#include "reports/chapters/documents.h"
#include "reports/record/replayed.h"
#include "reports/record/run_record.h"

namespace nearmiss {
namespace {

std::set<std::vector<double>> ReadRows(const CellRecord& cell, const std::filesystem::path& file) {
  constexpr std::int64_t kRowsPerBlock = 4096;
  const auto joints = Transformed(cell.joints, [](const JointRecord& j) { return Joint{j.name}; });
  const JointCsv csv(file, joints, kRowsPerBlock);
  std::set<std::vector<double>> rows;
  for (std::int64_t block = 0; block < csv.blocks(); ++block) {
    const std::vector<double> values = csv.ReadBlock(block);
    for (auto row = values.begin(); row != values.end(); row += std::ssize(joints))
      rows.emplace(row, row + std::ssize(joints));
  }
  return rows;
}

/// Where a part's witnesses go, if the user has named `named`. In a folder that is witnesses.csv
/// or, with phases, witnesses.PHASE.csv. A file is for all phases if they have the same joints, and
/// otherwise gets the phase's name in the same way.
std::filesystem::path WitnessFileOf(const RunRecord& run, const PartRecord& part,
                                    std::filesystem::path named) {
  std::error_code absent;
  const bool is_folder = std::filesystem::is_directory(named, absent);
  if (is_folder) named /= "witnesses.csv";
  const bool has_one_header = std::ranges::all_of(run.parts, [&](const PartRecord& other) {
    return NamesOf(other.cell.joints) == NamesOf(part.cell.joints);
  });
  if (part.phase.empty() || (has_one_header && !is_folder)) return named;
  return named.replace_filename(named.stem().string() + "." + part.phase +
                                named.extension().string());
}

/// Adds the findings' witnesses, without loss of digits, to a CSV file that a list sampler reads.
/// Rows that are there stay, and none is repeated. Returns how many were added.
/// @throws InputError if the file exists with other columns.
std::int64_t KeepWitnesses(const CellRecord& cell, const std::vector<Finding>& findings,
                           const std::filesystem::path& file) {
  std::string header;
  for (const JointRecord& joint : cell.joints) header += CsvField(joint.name) + ",";
  header += "finding,envelope,cause,body_a,body_b";
  std::string text = header + "\n";
  std::set<std::vector<double>> known;
  if (std::filesystem::exists(file)) {
    text = Inputs({}).ReadText(file, {"--witnesses"});
    if (!text.starts_with(header)) {
      throw InputError({file.string(), 1},
                       "the file has other columns than this log's witnesses; name a new file");
    }
    if (Trim(text) != header) known = ReadRows(cell, file);
    if (!text.ends_with('\n')) text += '\n';
  }

  std::int64_t added = 0;
  for (const Finding& finding : findings) {
    if (!known.insert(finding.q).second) continue;
    const auto [a, b] = cell.BodyNames(finding.pair);
    text += fmt::format("{},{},{},{},{},{}\n", JoinNumbers(finding.q, ","), CsvField(finding.id),
                        NameOf(finding.envelope), NameOf(finding.cause), CsvField(a), CsvField(b));
    ++added;
  }
  if (added > 0) {  // A list sampler refuses a file without rows.
                    // It may well be an input, and keeps all that it had.
    Output::WriteNamed(file, {}, [&](std::ostream& stream) { stream << text; });
  }
  return added;
}

namespace fs = std::filesystem;

/// For each of the campaign's joints, its column in the log.
std::vector<int> MatchJoints(const Campaign& campaign, const CellRecord& logged) {
  const auto fail = [&](const std::string& joint, const char* has, const char* lacks) {
    throw InputError(
        {campaign.file.string()},
        fmt::format("the {} has the free joint \"{}\" and the {} does not; witnesses replay only "
                    "in a cell with the same free joints",
                    has, joint, lacks));
  };
  for (const JointRecord& joint : logged.joints) {
    if (IndexOf(campaign.cell.joints, joint.name) == kNone) fail(joint.name, "log", "campaign");
  }
  std::vector<int> columns;
  for (const Joint& joint : campaign.cell.joints) {
    if (columns.emplace_back(IndexOf(logged.joints, joint.name)) == kNone)
      fail(joint.name, "campaign", "log");
  }
  return columns;
}

Replayed ReplayOne(const Campaign& campaign, Judge& judge, const std::array<std::string, 2>& names,
                   const Finding& finding, const std::vector<double>& q) {
  Replayed result{finding};
  const Cell& cell = campaign.cell;
  const int a = IndexOf(cell.bodies, names[0]);
  const int b = IndexOf(cell.bodies, names[1]);
  const int index = FindPair(cell, a, b);
  if (index == kNone && finding.cause != Cause::kFailure) return result;
  if (const GraspGap gap = ChainGap(cell, q); !gap.IsClosed()) {
    throw InputError({campaign.file.string()},
                     fmt::format("at the witness of {}, {}; witnesses replay only in a cell with "
                                 "the same grasps",
                                 finding.id, DescribeGap(cell, gap)));
  }
  const JudgedUnit unit = judge.JudgeOne(q);
  if (!unit.checker.failures().empty()) {
    result.status = Replayed::Status::kFailed;
    result.failure = unit.checker.failures().begin()->second;
    return result;
  }
  if (finding.cause == Cause::kFailure) {
    result.status = Replayed::Status::kFixed;
    return result;
  }

  const PairTruth truth = judge.oracle().Measure(q, index);
  result.true_distance = truth.distance;
  result.deflection = truth.deflection;
  result.points[a < b ? 0 : 1] = {truth.p_WA.x(), truth.p_WA.y(), truth.p_WA.z()};
  result.points[a < b ? 1 : 0] = {truth.p_WB.x(), truth.p_WB.y(), truth.p_WB.z()};
  result.checker_distance = judge.checker().PairDistance(q, index)[finding.envelope];
  result.margin = cell.pairs[index].margin;
  for (const CheckerAnswers::Aside& aside : unit.checker.AsidesOf(0, finding.envelope)) {
    if (FindPair(cell, aside.a, aside.b) == index && std::isnan(result.checker_distance))
      result.checker_distance = aside.distance;
  }
  if (std::isnan(result.checker_distance)) {
    const Reading& least = unit.checker.at(0, finding.envelope);
    result.checker_distance = least.distance;
    if (least.pair == kNone) {
      result.distance_of = "";
      result.margin = campaign.checker.margin;
    } else if (least.pair != index) {
      result.distance_of = PairLabel(cell, least.pair);
    }
  }

  // A campaign without deflection reports its misses as nominal ones only.
  const Envelope envelope = HasDeflection(cell) ? finding.envelope : kNominal;
  const auto miss = std::ranges::find_if(
      unit.misses, [&](const Miss& m) { return m.pair == index && m.envelope == envelope; });
  if (miss != unit.misses.end()) {
    result.status = Replayed::Status::kMissed;
    result.cause = miss->cause;
    result.masked = unit.checker.at(0, envelope).raised;
  } else {
    result.status = truth.hazard[envelope] ? Replayed::Status::kFixed : Replayed::Status::kNoHazard;
  }
  return result;
}

void RequireKnownFindings(const LogReader& log, const std::vector<std::string>& ids) {
  std::vector<std::string> known;
  for (const PartRecord& part : log.run().parts) {
    std::ranges::move(MotionWitnessIds(part.motion.get()), std::back_inserter(known));
    for (const Finding& finding : part.findings) {
      known.push_back(finding.id);
      if (!finding.former_id.empty()) known.push_back(finding.former_id);
    }
  }
  for (const std::string& id : ids) {
    if (std::ranges::count(known, id) > 0) continue;
    throw InputError({log.path().string()},
                     "the log has no finding \"" + id + "\"; " + Suggest(id, known));
  }
}

std::vector<Finding> FindingsAmong(const std::vector<Finding>& all,
                                   const std::vector<std::string>& ids) {
  if (ids.empty()) return all;
  std::vector<Finding> chosen;
  for (const std::string& id : ids) {
    std::ranges::copy_if(all, std::back_inserter(chosen), [&](const Finding& finding) {
      return finding.IsCalled(id) && std::ranges::count(chosen, finding.id, &Finding::id) == 0;
    });
  }
  return chosen;
}

/// The campaign in `file` or, if that is empty, the log's own, without its samplers.
Campaign ReadReplayCampaign(const PartReader& log, const RobotArguments& files,
                            CampaignChanges changes) {
  const fs::path& file = files.urdf;
  changes.overrides.emplace_back("sampler=[]");  // Their files may be long gone.
  if (!file.empty()) {
    CampaignParts parts = ReadCampaignOrRobot(files, changes);
    const PartRecord& record = log.record();
    // A part that the file does not tell apart, by phase or by checker, stands for any.
    const auto same = std::ranges::find_if(parts, [&](const Campaign& part) {
      return (part.phase.empty() || part.phase == record.phase) &&
             (part.checker.name.empty() || record.checker.empty() ||
              part.checker.name == record.checker);
    });
    if (same != parts.end()) return std::move(*same);
    throw InputError(
        {file.string()},
        fmt::format("the log has {}, and this campaign does not; give it the same names",
                    record.PartName().empty() ? "no phases" : record.PartName()));
  }
  const Provenance& run = log.record().provenance;
  const fs::path folder = fs::path(run.campaign_file).parent_path();
  std::error_code unreadable;
  if (!fs::is_directory(folder, unreadable)) {
    throw InputError({log.path().string()},
                     fmt::format("the campaign's folder, {}, is not here; name a copy of the "
                                 "campaign file with --campaign",
                                 folder.string()));
  }
  return ReadResolvedCampaign(run.campaign_text, log.path().string() + " (its campaign)",
                              run.campaign_file, changes)
      .front();
}

/// A sentence for each input file that differs from what the log recorded.
std::vector<std::string> ChangedInputs(const std::vector<InputRecord>& logged,
                                       const Campaign& campaign, bool is_other_campaign) {
  std::vector<std::string> changes;
  if (is_other_campaign) {
    for (const InputFile& input : campaign.inputs) {
      if (std::ranges::count(logged, input.sha256, &InputRecord::sha256) > 0) continue;
      const bool was_there = std::ranges::count(logged, input.path, &InputRecord::path) > 0;
      changes.push_back(input.path + (was_there ? " has changed since the log was written."
                                                : " was no input of the log's run."));
    }
    return changes;
  }
  for (const InputRecord& input : logged) {
    const fs::path file = campaign.file.parent_path() / input.path;
    std::error_code unreadable;
    if (!fs::exists(file, unreadable)) {
      changes.push_back(input.path + " is gone since the log was written.");
    } else if (Sha256OfFile(file, {file.string()}) != input.sha256) {
      const bool is_used = std::ranges::count(campaign.inputs, input.path, &InputFile::path) > 0;
      changes.push_back(input.path + " has changed since the log was written" +
                        (is_used ? "; the replay uses it as it is now."
                         : campaign.resolved_text.empty()
                             ? "."
                             : "; the replay uses the log's campaign, and does not read it."));
    }
  }
  return changes;
}

std::vector<Replayed> Replay(const PreparedCell& prepared, const CellRecord& logged,
                             const std::vector<Finding>& findings) {
  const std::vector<int> columns = MatchJoints(prepared.campaign, logged);
  BeginStep("Judging the witnesses again");
  Judge judge(prepared);
  return Transformed(findings, [&](const Finding& finding) {
    const std::vector<double> q =
        Transformed(columns, [&](int column) { return finding.q[column]; });
    return ReplayOne(prepared.campaign, judge, logged.BodyNames(finding.pair), finding, q);
  });
}

/// Whether the checker is a function with another name than the logged one.
bool IsOtherFunction(const CampaignChanges& changes, const Provenance& logged) {
  return changes.checker &&
         Flatten(ParseToml(logged.campaign_text, "the log's campaign", {}))["checker.options"] !=
             ToText({Node::Kind::kScalar, changes.checker->name});
}

/// Replays what one part has of the findings, or all it has if none is named. Returns whether any
/// fault remains.
bool ReplayPart(const PartReader& log, const ReplayRequest& request, bool is_only_part,
                std::ostream& text) {
  const PartRecord& record = log.record();
  const auto is_unwanted = [&](const std::string& id) {
    return !request.findings.empty() && std::ranges::count(request.findings, id) == 0;
  };
  const std::vector<Finding> findings = FindingsAmong(record.findings, request.findings);
  std::vector<std::string> motions =
      request.findings.empty() ? FaultyMotionIds(record.motion.get(), record.assessment.criteria)
                               : MotionWitnessIds(record.motion.get());
  std::erase_if(motions, is_unwanted);
  const bool has_work = !findings.empty() || !motions.empty();
  if (!has_work && !request.findings.empty()) return false;
  if (!is_only_part) text << "== " << Printable(record.PartName()) << " ==\n";

  const bool has_own_campaign = !request.campaign.urdf.empty();
  std::optional<PreparedCell> prepared;
  Campaign unread;
  unread.file = record.provenance.campaign_file;
  if (has_work || has_own_campaign)
    prepared.emplace(ReadReplayCampaign(log, request.campaign, request.changes));
  std::vector<Replayed> results =
      prepared ? Replay(*prepared, record.cell, findings) : std::vector<Replayed>();
  const std::vector<std::string> changes = ChangedInputs(
      record.provenance.inputs, prepared ? prepared->campaign : unread, has_own_campaign);
  // A fault that depends on what a checker was asked before does not show alone.
  if (changes.empty() && !has_own_campaign && request.changes.overrides.empty() &&
      !IsOtherFunction(request.changes, record.provenance)) {
    for (Replayed& result : results) {
      const bool may_have_state =
          prepared->campaign.checker.IsUsersOwn() || result.logged.cause == Cause::kFailure;
      if (may_have_state && result.status == Replayed::Status::kFixed)
        result.status = Replayed::Status::kNotRepeated;
    }
  }
  if (results.empty() && !motions.empty()) {
    for (const std::string& change : changes) text << Printable(change) << "\n";
  } else {
    text << RenderReplay(record.cell, changes, results);
  }
  const MotionReplay moved =
      motions.empty() ? MotionReplay() : ReplayMotions(*prepared, record, motions);
  const MotionReplay unreplayed =
      request.findings.empty()
          ? UnreplayedMotionCriteria(record.motion.get(), record.assessment.criteria)
          : MotionReplay();
  text << moved.text << unreplayed.text;
  if (request.witnesses) {
    const std::int64_t added = KeepWitnesses(record.cell, findings, *request.witnesses);
    text << "Added " << CountOf(added, "witness", "witnesses") << " to "
         << Printable(request.witnesses->string()) << ".\n";
  }
  return moved.stands || unreplayed.stands || std::ranges::any_of(results, &Replayed::Stands);
}

}  // namespace

bool ReplayLog(const LogReader& log, const ReplayRequest& request, std::ostream& text) {
  RequireKnownFindings(log, request.findings);
  const std::size_t parts = log.run().parts.size();
  bool stands = false;
  for (std::size_t part = 0; part < parts; ++part) {
    ReplayRequest own = request;
    if (own.witnesses)
      own.witnesses = WitnessFileOf(log.run(), log.run().parts[part], *own.witnesses);
    stands = ReplayPart(log.Part(part), own, parts == 1, text) || stands;
  }
  return stands;
}

}  // namespace nearmiss

#include "model/io/campaign/path_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/supervision.h"
#include "base/transformed.h"
#include "model/io/campaign/monitor_table.h"
#include "model/io/campaign/path_sources.h"
#include "model/io/campaign/track_splines.h"
#include "model/io/campaign/unused_keys.h"
#include "model/io/table/csv_layout.h"

namespace nearmiss {
namespace {

// The first that a table has is its time.
constexpr std::array kTimeTitles = {"time", "time_from_start", kPlotJugglerTime, "t"};

/// A table, read for those of the cell's joints that it names.
struct PartialTable {
  std::vector<int> joints;
  std::string time_title;
  JointTable rows;
};

/// One source's share of a motion.
struct ReadSourceFile {
  const PathSource* source;
  MessageTable message;
  Place place;
  JointTracks read;
  double start = 0;  ///< Of its first row, on the scenario's clock.

  [[nodiscard]] double End() const {
    double end = start;
    for (const JointTrack& track : read.tracks)
      end = std::max(end, start + track.path.times.back());
    return end;
  }
};

class PathReader {
 public:
  PathReader(const Setting& table, const Cell& cell, const MotionSources& motion,
             ScenarioSettings& scenario)
      : table_(table),
        cell_(cell),
        motion_(motion),
        scenario_(scenario),
        paths_(cell.joints.size()) {}

  /// Returns whether some angle steps by over half a turn.
  bool Run() {
    scenario_.file = motion_.name;
    for (const PathSource& source : motion_.sources) Read(source);
    SetClocks();
    bool has_long_step = false;
    for (ReadSourceFile& file : files_) {
      has_long_step |= file.read.has_long_step;
      for (JointTrack& track : file.read.tracks) Take(file, track);
    }
    RestOtherJoints();
    scenario_.path = MergedPath(paths_);
    // A simulated arm goes straight from one cycle or row to the next.
    if (scenario_.kind == ScenarioKind::kRecording && !scenario_.path.bends.empty())
      scenario_.path = Straightened(scenario_.path, kSameAsLines);
    return has_long_step;
  }

 private:
  [[nodiscard]] std::vector<int> JointsOf(const std::string& robot) const {
    return IndicesWhere(cell_.joints.size(), [&](int joint) {
      return robot.empty() || cell_.joints[joint].name.starts_with(robot + "/");
    });
  }

  /// A robot, or a free payload.
  [[nodiscard]] std::string OwnerOf(int joint) const {
    return cell_.joints[joint].name.substr(0, cell_.joints[joint].name.find('/'));
  }

  [[nodiscard]] std::vector<Joint> Described(const std::vector<int>& joints) const {
    return Transformed(joints, [&](int joint) { return cell_.joints[joint]; });
  }

  /// The locked and mimic joints, with their leaders' places among `joints`.
  [[nodiscard]] std::vector<TiedJoint> TiedTo(const std::vector<int>& joints,
                                              const std::string& robot) const {
    std::vector<TiedJoint> tied;
    for (TiedJoint joint : table_.inputs().tied_joints) {
      if (!robot.empty() && !joint.name.starts_with(robot + "/")) continue;
      if (!robot.empty()) joint.short_name = joint.name.substr(robot.size() + 1);
      const auto leader = std::ranges::find(joints, joint.leader);
      if (joint.leader != kNone && leader == joints.end()) continue;
      if (joint.leader != kNone) joint.leader = static_cast<int>(leader - joints.begin());
      tied.push_back(std::move(joint));
    }
    return tied;
  }

  [[nodiscard]] PartialTable ReadTable(const CsvSource& source, const std::string& robot) const {
    std::vector<int> joints = JointsOf(robot);
    const CsvLayout::Survey survey = CsvLayout::Look(source, Described(joints), kTimeTitles);
    // With none of them, the table itself says what is wrong.
    if (!survey.joints.empty())
      joints = Transformed(survey.joints, [&](int index) { return joints[index]; });
    return {joints, survey.key,
            JointTable(source, Described(joints), survey.key, TiedTo(joints, robot))};
  }

  void AssumeNotesOf(const PartialTable& table) const {
    TableNotes notes = table.rows.Notes();
    for (TableNote& note : notes) {
      if (note.assumption.q.empty()) continue;
      const std::vector<double> own = std::exchange(note.assumption.q, ZeroPose(cell_));
      for (std::size_t i = 0; i < own.size(); ++i) note.assumption.q[table.joints[i]] = own[i];
    }
    AssumeNotes(notes, table_.inputs());
  }

  void Read(const PathSource& source) {
    MessageTable message = source.Open();
    const PartialTable table = ReadTable(message.source, source.robot);
    const Place& header = table.rows.layout().header();
    scenario_.is_timed = !table.time_title.empty();
    if (!scenario_.is_timed &&
        (scenario_.kind != ScenarioKind::kTrajectory || motion_.sources.size() > 1)) {
      throw InputError(header,
                       "no column is named \"time\"; add one, since only a trajectory in "
                       "one file can do without");
    }
    JointTracks read = ReadJointTracks(table_, scenario_.kind, cell_, table.rows, table.joints,
                                       table.rows.Find(table.time_title));
    if (!scenario_.is_timed) {
      read.notes.push_back(
          {header,
           Checked("untimed-path", {},
                   "the rows have no times, so row n, from 0, is taken to be at n seconds"),
           false});
    } else if (table.time_title == "time_from_start" && read.first_time > 0) {
      read.notes.push_back(
          {table.rows.place(0),
           Declared(
               "late-start", {},
               fmt::format("the first point is at {} s. The way there, from wherever the robot "
                           "stands, is not judged; to judge it, add that pose at 0 s",
                           read.first_time))});
    }
    for (const int column : table.rows.UnusedColumns()) {
      for (const int joint : table.joints)
        unused_titles_.try_emplace(OwnerOf(joint), table.rows.layout().title(column));
    }
    AssumeNotesOf(table);
    AssumeNotes(read.notes, table_.inputs());
    files_.push_back({&source, std::move(message), header, std::move(read)});
  }

  void SetClocks() {
    Eigen::AlignedBox1d stamps;
    for (const ReadSourceFile& file : files_)
      stamps.extend(Eigen::Matrix<double, 1, 1>(file.message.stamp));
    const double origin = stamps.min()[0];
    for (ReadSourceFile& file : files_) {
      const double stamped = origin > 0 ? Elapsed(origin, file.message.stamp) : 0;
      file.start = file.read.first_time + file.source->delay.value_or(stamped);
    }
    scenario_.time_offset = std::ranges::min_element(files_, {}, &ReadSourceFile::start)->start;
    if (files_.size() == 1) return;
    const double last_start = std::ranges::max_element(files_, {}, &ReadSourceFile::start)->start;
    const bool overlap =
        std::ranges::all_of(files_, [&](const auto& file) { return file.End() >= last_start; });
    const bool is_told =
        std::ranges::any_of(motion_.sources, [](auto& one) { return one.delay.has_value(); });
    const std::vector<std::string> about = {scenario_.name, motion_.name};
    if (is_told || (overlap && (origin > 0 || stamps.max()[0] == 0))) {
      table_.Assume(
          Declared("file-clocks", about,
                   "takes the times of its files, with any stamp or delay, to be on one clock"));
      return;
    }
    table_.Warn(
        Open("file-clocks", about,
             fmt::format("has files that may not share a clock, since {}.",
                         overlap ? "only some have a stamp" : "one ends before another begins"),
             "Give a file its delay, as in { file = \"right.csv\", delay = \"0 s\" }.", "",
             Stake::kRun));
  }

  void Take(const ReadSourceFile& file, JointTrack& track) {
    if (!paths_[track.joint].times.empty()) {
      throw InputError(file.place,
                       fmt::format("an earlier file of the scenario moves {} too; keep it in one",
                                   cell_.joints[track.joint].name));
    }
    const double shift = Elapsed(scenario_.time_offset, file.start);
    for (double& time : track.path.times) time += shift;
    if (std::ranges::adjacent_find(track.path.times) != track.path.times.end()) {
      throw InputError(file.place,
                       "its times lie too far from the other files' to be told apart; "
                       "bring them onto one clock with `delay`");
    }
    paths_[track.joint] = std::move(track.path);
  }

  void Rest(int joint, double value, std::vector<std::string>& resting) {
    if (!paths_[joint].times.empty()) return;
    paths_[joint].Add(0, {&value, 1});
    resting.push_back(cell_.joints[joint].name);
  }

  /// A pose that covers the joint without naming it would hide a column with a misspelt title.
  void DoubtRest(const Setting& pose, int joint) {
    const std::string& name = cell_.joints[joint].name;
    if (!paths_[joint].times.empty() || !unused_titles_.contains(OwnerOf(joint)) ||
        (pose.IsTable() && pose.Find(name))) {
      return;
    }
    pose.Warn(
        Open("resting-joint", {scenario_.name, motion_.name, OwnerOf(joint)},
             fmt::format("holds {} still, though its robot moves, in a file with columns that are "
                         "not used, such as \"{:.80}\".",
                         name, unused_titles_.extract(OwnerOf(joint)).mapped()),
             "If one of them is its column, correct the title. If not, name each such joint in "
             "the pose.",
             "", Stake::kRun));
  }

  void RestOtherJoints() {
    std::vector<std::string> resting;
    if (const std::optional<Setting> pose = table_.Find("pose")) {
      for (int joint = 0; joint < std::ssize(paths_); ++joint) DoubtRest(*pose, joint);
      for (int joint = 0; pose->IsText() && joint < std::ssize(paths_); ++joint)
        Rest(joint, NamedPoseOf(*pose, cell_)[joint], resting);
      for (const Setting& entry : pose->IsText() ? std::vector<Setting>() : pose->Entries()) {
        for (const int joint : MatchJoints(entry.key(), entry, cell_))
          Rest(joint, JointValueOf(entry, cell_.joints[joint]), resting);
      }
      if (resting.empty()) NoteUnusedKeys(table_, {"pose"}, "the files have every joint");
    }
    for (const ReadSourceFile& file : files_) {
      if (!file.message.start) continue;
      const PartialTable state = ReadTable(*file.message.start, file.source->robot);
      for (std::size_t i = 0; i < state.joints.size(); ++i)
        Rest(state.joints[i], state.rows.q(0)[i], resting);
      AssumeNotesOf(state);
    }
    if (!resting.empty()) {
      table_.Assume(Declared(
          "resting-joint", {scenario_.name, motion_.name},
          fmt::format("holds still the joints that no file moves: {}", fmt::join(resting, ", "))));
    }
    const auto lacking =
        std::ranges::find_if(paths_, [](auto& path) { return path.times.empty(); });
    if (lacking != paths_.end()) Refuse(cell_.joints[lacking - paths_.begin()]);
  }

  [[noreturn]] void Refuse(const Joint& joint) const {
    for (const ReadSourceFile& file : files_) {
      if (!file.source->robot.empty() && !joint.name.starts_with(file.source->robot + "/"))
        continue;
      try {
        const bool is_alone = files_.size() == 1;
        (void)CsvLayout(file.message.source,
                        is_alone ? Described(JointsOf(file.source->robot)) : std::vector{joint},
                        "");
      } catch (const InputError& error) {
        throw InputError(fmt::format(
            "{} (a joint that stands still can go in the scenario's `pose`)", error.what()));
      }
    }
    table_.Fail(
        fmt::format("has no file that plainly names {}; give each robot its own, as in file "
                    "= {{ {} = \"a.csv\" }}, or put the joint in `pose`",
                    joint.name, cell_.robots.front()));
  }

  const Setting& table_;
  const Cell& cell_;
  const MotionSources& motion_;
  ScenarioSettings& scenario_;
  std::vector<ReadSourceFile> files_;
  std::map<std::string, std::string>
      unused_titles_;             ///< One from each robot's file, if it has any.
  std::vector<JointPath> paths_;  ///< For each joint.
};

}  // namespace

std::vector<ScenarioSettings> ReadPathFiles(const Setting& table, const Cell& cell,
                                            const ScenarioSettings& scenario) {
  std::vector<ScenarioSettings> motions;
  bool has_long_step = false;
  for (const MotionSources& motion : ListMotions(table, cell)) {
    ThrowIfCancelled();
    has_long_step |= PathReader(table, cell, motion, motions.emplace_back(scenario)).Run();
  }
  if (!has_long_step) NoteUnusedKeys(table, {"unwrap"}, "no angle steps by over half a turn");
  return motions;
}

}  // namespace nearmiss

#include "harness/load/campaign_file.h"

#include <algorithm>
#include <utility>
#include "harness/load/steps.h"
#include "model/io/campaign/deflection_table.h"
#include "model/io/campaign/pair_entries.h"
#include "model/io/campaign/phase_tables.h"
#include "model/io/campaign/tables.h"
#include "model/io/defaults.h"
#include "model/io/memory_estimate.h"
#include "model/io/overlay.h"
#include "reports/verdict/criterion_kind.h"

namespace nearmiss {

namespace {

/// Reads the tables that need not belong to every phase.
void ReadWork(const Setting& top, PhaseMembers& members, Campaign& campaign) {
  const Cell& cell = campaign.cell;
  constexpr auto kMustFit = PhaseMembers::Misfit::kIsError;
  members.ReadEach(nullptr, "sampler", kMustFit, [&](const Setting& table) {
    campaign.samplers.push_back(ReadSampler(table, cell));
  });
  members.ReadEach(nullptr, "measurement", kMustFit, [&](const Setting& table) {
    campaign.measurements.push_back(ReadMeasurement(table, cell));
  });
  campaign.motion = ReadMotionTables(top, cell, members);
  if (!campaign.motion) return;
  for (const ScenarioSettings& scenario : campaign.motion->scenarios) {
    if (!FollowsFile(scenario.kind)) continue;
    for (const ScenarioSettings& member : scenario.Members())
      CheckPayloadColumns(member, cell, top.inputs());
  }
}

/// Without a `model`, an engine loads the robot's own file.
void NameOwnFilesAsModels(Node& document) {
  Node* const robots = document.Find("robot");
  if (robots == nullptr) return;
  for (Node& robot : robots->children) {
    for (const char* key : {"urdf", "mjcf"}) {
      const Node* const file = robot.Find(key);
      if (file != nullptr && robot.Find("model") == nullptr)
        robot.children.emplace_back(*file).key = "model";
    }
  }
}

Campaign ReadPart(Node& document, const std::filesystem::path& file, Inputs& inputs,
                  PhaseMembers& members) {
  const Setting top(document, "", inputs);
  top.AllowOnly({"extends",    "name",        "seed",       "robot",   "obstacle", "payload",
                 "pairs",      "pose",        "checker",    "oracle",  "fit",      "sampler",
                 "acceptance", "search",      "proof",      "monitor", "scenario", "phase",
                 "log",        "measurement", "assumption", "document"});
  const Assumptions of_all_parts = inputs.assumptions;
  Campaign campaign;
  campaign.file = file;
  campaign.name = top.Or("name", file.stem().string()).Text();
  campaign.seed = top.Or("seed", static_cast<std::int64_t>(campaign.seed))
                      .Count(0, std::numeric_limits<std::int64_t>::max());
  campaign.checker = ReadChecker(top.Section("checker"));
  if (campaign.checker.loads_models) NameOwnFilesAsModels(document);
  ReadOracle(top.Section("oracle"), campaign.oracle);
  ReadLog(top.Section("log"), campaign.log);
  campaign.acceptance = ReadAcceptance(top.Section("acceptance"), LimitKeys());
  campaign.document = ReadDocumentTable(top);

  const Cell& cell = campaign.cell;
  CellDraft draft{campaign.cell, campaign.notes, campaign.oracle, campaign.checker.margin,
                  campaign.checker.IsUsersOwn()};
  draft.is_moveit = campaign.checker.IsMoveit();
  ReadCell(top, draft);
  FormImplicitShapes({file.string()}, campaign.cell, campaign.assumptions);
  SettleJoinedPairs(campaign);
  CheckDescribedPairs(document, inputs, campaign.cell);
  TakeMarkedHulls(campaign);
  ReadWork(top, members, campaign);
  DoubtPosesBeyondTables(cell, inputs);
  SurveyChain(top, campaign);
  campaign.search = ReadSearchTables(top, cell);
  ReadProofTables(top, cell, campaign.fit, campaign.proof);
  std::ranges::move(std::exchange(inputs.assumptions, of_all_parts),
                    std::back_inserter(campaign.assumptions));
  ApplyAssumptionTables(top, campaign.assumptions);
  campaign.resolved_text = ToResolvedText(document);
  return campaign;
}

/// Rewrites `[checker]` for the function. Its margins stay.
void NameCallable(const CallableChecker& callable, Node& document, Inputs& inputs) {
  const Setting table = Setting(document, "", inputs).Section("checker");
  std::vector<std::string> replaced = KeysOfCheckerKinds();
  replaced.insert(replaced.end(), {"kind", "envelope", "padding", "skin"});
  for (const std::string& key : replaced) document.Find("checker")->Remove(key);
  static_cast<void>(table.Or("kind", kCallableKind));
  static_cast<void>(table.Or("options", callable.name));
  static_cast<void>(table.Or("all_pairs", callable.names_all_pairs));
  static_cast<void>(table.Or("envelope", callable.HasWorstCase()));
}

/// The reader writes `judged` into a part's resolved campaign, where another part judges the rest.
/// In a campaign of the user's, none does.
void DoubtUnjudgedStretches(const Node& node, Inputs& inputs) {
  const auto* text = std::get_if<std::string>(&node.scalar);
  const bool is_unjudged = node.key == "judged" && node.scalar == Node::Scalar(false);
  if (is_unjudged || (text != nullptr && text->find("judged=") != std::string::npos)) {
    inputs.Warn(node.place, Open("unjudged-motion", {"judged"},
                                 "with judged = false, a stretch of a motion is judged nowhere.",
                                 "Remove that key.", "", Stake::kRun));
  }
  for (const Node& child : node.children) DoubtUnjudgedStretches(child, inputs);
}

CampaignParts Interpret(Node document, const std::filesystem::path& file,
                        const CampaignChanges& changes, Inputs inputs, bool is_resolved) {
  MemoryEstimate memory({file.string()});
  inputs.memory = &memory;
  std::optional<std::string> shortage;
  for (const Node& overlay : changes.overlays) Overlay(document, overlay);
  for (const std::string& assignment : changes.overrides) Override(document, assignment);
  JoinPairLists(document, inputs);
  if (!is_resolved) DoubtUnjudgedStretches(document, inputs);
  CampaignParts parts;
  const auto whole_file = std::make_shared<const Node>(document);
  std::vector<PartDocument> documents = SplitIntoParts(std::move(document), inputs);
  SelectWaivers(documents, inputs);
  SelectPairEntries(documents, inputs);
  PhaseMembers members(documents, inputs);
  for (PartDocument& part : documents) {
    if (changes.checker && !parts.empty() && parts.back().phase == part.phase) {
      throw InputError(
          {file.string()},
          "the campaign has several checkers, and a function stands for one; keep one [[checker]]");
    }
    if (changes.checker) NameCallable(*changes.checker, part.document, inputs);
    memory.BeginCell();
    members.Enter(part);
    try {
      parts.push_back(ReadPart(part.document, file, inputs, members));
    } catch (const InputError& error) {
      members.Rethrow(error);
    }
    Campaign& campaign = parts.back();
    campaign.phase = part.phase;
    campaign.checker.callable = changes.checker;
    if (!shortage) shortage = memory.Warning();
  }
  members.RequireAllRead();

  for (Campaign& part : parts) {
    part.inputs = inputs.files();
    if (parts.size() > 1) part.whole_file = whole_file;
    part.warnings.insert(part.warnings.begin(), inputs.warnings().begin(), inputs.warnings().end());
    if (shortage) part.warnings.push_back(Place{file.string()}.Say(*shortage));
  }
  return parts;
}

}  // namespace

CampaignParts ReadCampaign(const std::filesystem::path& file, const CampaignChanges& changes) {
  Inputs inputs(file.parent_path(), changes.drafts);
  Node document = ReadToml(file, {"nearmiss"}, inputs);
  return Interpret(std::move(document), file, changes, std::move(inputs), false);
}

CampaignParts ReadResolvedCampaign(std::string_view text, const std::string& name,
                                   const std::filesystem::path& file,
                                   const CampaignChanges& changes) {
  return Interpret(ParseToml(text, name, file.parent_path()), file, changes,
                   Inputs(file.parent_path(), changes.drafts), true);
}

CampaignParts FirstCheckerParts(CampaignParts parts) {
  const auto repeats = std::ranges::unique(parts, {}, &Campaign::phase);
  parts.erase(repeats.begin(), repeats.end());
  return parts;
}

}  // namespace nearmiss

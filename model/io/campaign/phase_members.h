#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/io/campaign/phase_tables.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Decides which samplers, measurements, scenarios and monitor rules belong to each phase, while
/// the parts are read one after another. It takes the others out of the part's document, so that
/// its resolved text stands alone.
class PhaseMembers {
 public:
  /// What a table that names no phase does in one whose cell it does not fit.
  enum class Misfit : std::uint8_t { kIsError, kIsLeftOut };
  using Read = std::function<void(const Setting& table)>;
  /// Returns whether the start of the motion is judged in this phase.
  using ReadScenario = std::function<bool(const Setting& table)>;

  PhaseMembers(std::vector<PartDocument>& parts, Inputs& inputs);

  /// The calls below are about this part, which must outlive them.
  void Enter(PartDocument& part) { part_ = &part; }

  /// Reads the tables of the list `key` that belong here. `section` holds it, unless that is null.
  void ReadEach(const char* section, const char* key, Misfit misfit, const Read& read);
  /// The same for the scenarios, which also belong to each phase that one of their events enters.
  void ReadScenarios(const ReadScenario& read);
  /// Takes keys out of the table at `path`, if they are there.
  void Remove(const std::vector<const char*>& path, const std::vector<std::string>& keys);

  /// Whether any scenario is meant for this phase, though none need fit it.
  [[nodiscard]] bool ExpectsScenario() const;
  // Of the whole campaign.
  [[nodiscard]] bool has_scenario() const { return has_scenario_; }
  [[nodiscard]] bool has_monitored_scenario() const { return has_monitored_scenario_; }

  /// Throws the error, which is of this part, with its phase named.
  [[noreturn]] void Rethrow(const InputError& error) const;
  /// Call it last. @throws InputError for a table that was read in no phase.
  void RequireAllRead() const;

 private:
  enum class Claim : std::uint8_t { kOtherPhase, kUnnamed, kEntered, kNamed };
  using ReadItem = std::function<bool(Node& node, const Setting& table, std::size_t position)>;

  [[nodiscard]] Node* Find(const std::vector<const char*>& path) const;
  [[nodiscard]] std::vector<std::string> NamedPhases(const Setting& table) const;
  [[nodiscard]] std::vector<Node*> PhaseEvents(Node& table) const;
  [[nodiscard]] Claim ClaimOf(Node& node, const Setting& table) const;
  void MarkStretches(Node& scenario, const Setting& table) const;
  void Expect(const std::string& origin, const char* key, Node& node);
  void Filter(const char* section, const char* key, Misfit misfit, const ReadItem& read);
  bool TryRead(const char* key, Node& node, Claim claim, Misfit misfit,
               const std::function<void()>& read);

  Inputs& inputs_;
  std::vector<std::string> phases_;
  bool has_scenario_ = false;
  bool has_monitored_scenario_ = false;
  PartDocument* part_ = nullptr;
  // Each holds what to throw if nothing better turns up, or else nothing. The first is by a table's
  // text, so that one that a phase changes must fit that phase; the second by where it stands.
  std::map<std::string, std::optional<InputError>> misfits_;
  std::map<std::string, std::optional<InputError>> unread_;
};

}  // namespace nearmiss

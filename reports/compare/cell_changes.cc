#include <algorithm>

#include "base/files.h"
#include "reports/compare/safe_changes.h"
#include "reports/compare/weakenings.h"

namespace nearmiss {
namespace {

template <class Item>
std::map<std::string, const Item*> ByName(const std::vector<Item>& items) {
  std::map<std::string, const Item*> named;
  for (const Item& item : items) named[item.name] = &item;
  return named;
}

bool IsMeshFile(const std::filesystem::path& file) {
  return HasExtension(file, {".stl", ".obj", ".dae", ".gltf", ".glb", ".step", ".stp"});
}

/// Whether the meshes that two logs draw for a body are equal, and neither was simplified.
bool ShowSameMeshes(const std::array<const CellRecord*, 2>& cells, const BodyRecord& was,
                    const BodyRecord& is) {
  std::int64_t triangles = 0;
  const auto is_same = [&](const DisplayShape& one, const DisplayShape& other) {
    if (one.mesh < 0 || other.mesh < 0) return one.kind == other.kind;
    const DisplayMesh& before = cells[0]->meshes.at(one.mesh);
    const DisplayMesh& after = cells[1]->meshes.at(other.mesh);
    triangles += std::ssize(before.triangles) / 3;
    return before.vertices == after.vertices && before.triangles == after.triangles;
  };
  return std::ranges::equal(was.truth, is.truth, is_same) && was.triangles == is.triangles &&
         (triangles == 0 || triangles >= was.triangles);
}

class CellComparer {
 public:
  CellComparer(const LoggedCampaign& baseline, const LoggedCampaign& candidate, Weakenings& found)
      : baseline_(baseline), before_(baseline.part()), after_(candidate.part()), found_(found) {}

  void Run() {
    Pairs();
    Joints();
    Deflection();
    Bodies();
    before_.cell.digests.empty() || after_.cell.digests.empty() ? FilesOfTruth() : Digests();
    GroundTests();
    if (before_.counts_masked && !after_.counts_masked)
      Weaken("a checker that hides more", "it no longer names all its pairs");
  }

 private:
  void Weaken(const std::string& kind, std::string item) {
    found_.Add("The campaign is weakened by " + kind, std::move(item));
  }

  void ChangeTruth(std::string item) { found_.Add("The truth has changed", std::move(item)); }

  void Pairs() {
    std::map<std::string, const PairRecord*> pairs;
    for (int i = 0; i < std::ssize(after_.cell.pairs); ++i)
      pairs[PairKey(after_.cell, i)] = &after_.cell.pairs[i];
    for (int i = 0; i < std::ssize(before_.cell.pairs); ++i) {
      const PairRecord& was = before_.cell.pairs[i];
      const std::string name = PairKey(before_.cell, i);
      const PairRecord* is = pairs[name];
      if (is == nullptr) {
        Weaken("a pair that is now allowed, or gone", name);
        continue;
      }
      if (IsBelow(is->clearance, was.clearance)) Weaken("a smaller clearance", name);
      // A rule replaces a bound that depends on the configuration, so it may be smaller somewhere.
      const bool is_ruled_anew =
          is->deflection && !was.deflection && !before_.cell.deflection_terms.empty();
      if (is_ruled_anew || IsBelow(is->deflection.value_or(0), was.deflection.value_or(0)))
        Weaken("a pair's own deflection bound", name);
    }
  }

  void Joints() {
    auto joints = ByName(after_.cell.joints);
    for (const JointRecord& was : before_.cell.joints) {
      const JointRecord* is = joints[was.name];
      if (is == nullptr) {
        Weaken("a joint that is now locked, or gone", was.name);
      } else if (IsBelow(was.lower, is->lower) || IsBelow(is->upper, was.upper)) {
        Weaken("narrower limits", was.name);
      }
    }
  }

  void Deflection() {
    auto terms = ByName(after_.cell.deflection_terms);
    for (const DeflectionTerm& was : before_.cell.deflection_terms) {
      const DeflectionTerm* is = terms[was.name];
      if (is == nullptr || IsBelow(is->value, was.value))
        Weaken("a smaller envelope", "the " + was.name);
    }
  }

  void Bodies() {
    auto bodies = ByName(before_.cell.bodies);
    for (const BodyRecord& is : after_.cell.bodies) {
      const BodyRecord* was = bodies[is.name];
      bodies.erase(is.name);
      if (was == nullptr) {
        ChangeTruth(is.name + " is new");  // Its alarms and stops may hide those that are missed.
        continue;
      }
      if (is.hollow && !was->hollow) Weaken("a body that is no longer solid", is.name);
      if (is.fitted && !was->fitted)
        Weaken("a self-test, in which a fitted model takes the place of yours", is.name);
    }
    for (const auto& body : bodies) ChangeTruth(body.first + " is gone");
  }

  void Digests() {
    for (const auto& [name, digest] : before_.cell.digests) {
      const auto is = after_.cell.digests.find(name);
      if (is == after_.cell.digests.end() || is->second != digest) ChangeTruth(name);
    }
  }

  /// Without digests, the keys and the files that they name must be equal, which FindKeyChanges
  /// sees to. That leaves the files which other files name, and which may be the model's.
  void FilesOfTruth() {
    const std::vector<InputRecord>& now = after_.provenance.inputs;
    for (const InputRecord& input : before_.provenance.inputs) {
      const auto same_place = std::ranges::find(now, input.path, &InputRecord::path);
      const bool is_kept = same_place != now.end()
                               ? same_place->sha256 == input.sha256
                               : std::ranges::count(now, input.sha256, &InputRecord::sha256) > 0;
      // The resolved campaign stands for the campaign's own files.
      if (is_kept || baseline_.Names(input) || input.path.ends_with(".toml")) continue;
      if (IsMeshFile(input.path) && ShowSameTruth()) continue;
      found_.Add("The truth may have changed with a file", input.path);
    }
  }

  [[nodiscard]] bool ShowSameTruth() const {
    auto bodies = ByName(after_.cell.bodies);
    return std::ranges::all_of(before_.cell.bodies, [&](const BodyRecord& was) {
      const BodyRecord* is = bodies[was.name];
      return is != nullptr && ShowSameMeshes({&before_.cell, &after_.cell}, was, *is);
    });
  }

  /// The log has no configuration of a measurement, but its true distance shows one that moved.
  void GroundTests() {
    constexpr double kSameDistance = 2e-9;  // Twice the oracle's accuracy.
    std::multimap<std::string, const MeasuredClearance*> unmatched;
    for (const MeasuredClearance& is : after_.measurements)
      unmatched.emplace(PairKey(after_.cell, is.pair), &is);
    for (const MeasuredClearance& was : before_.measurements) {
      const auto [first, end] = unmatched.equal_range(PairKey(before_.cell, was.pair));
      const auto match = std::find_if(first, end, [&](const auto& entry) {
        const MeasuredClearance& is = *entry.second;
        return std::abs(is.measured - was.measured) <= kSameDistance &&
               std::abs(is.distance - was.distance) <= kSameDistance &&
               !IsBelow(was.uncertainty, is.uncertainty);
      });
      if (match != end) {
        unmatched.erase(match);
      } else {
        Weaken("a measured clearance that is gone, changed or less certain", was.place);
      }
    }
  }

  const LoggedCampaign& baseline_;
  const PartRecord& before_;
  const PartRecord& after_;
  Weakenings& found_;
};

}  // namespace

void FindCellChanges(const LoggedCampaign& baseline, const LoggedCampaign& candidate,
                     Weakenings& found) {
  CellComparer(baseline, candidate, found).Run();
}

}  // namespace nearmiss

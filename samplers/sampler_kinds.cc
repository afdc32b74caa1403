#include "base/named.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {

// Each is defined in the file of its name, and described in docs/samplers.md.
SamplerKind RandomKind();
SamplerKind SweepKind();
SamplerKind ListKind();
SamplerKind BoundaryKind();
SamplerKind HuntKind();
SamplerKind CornersKind();
SamplerKind SingularKind();
SamplerKind TaskKind();
SamplerKind SobolKind();
SamplerKind RareKind();

namespace {

const std::vector<SamplerKind>& SamplerKinds() {
  static const std::vector kinds = {
      RandomKind(),  SweepKind(),    ListKind(), BoundaryKind(), HuntKind(),
      CornersKind(), SingularKind(), TaskKind(), SobolKind(),    RareKind(),
  };
  return kinds;
}

}  // namespace

SamplerSettings ReadSampler(const Setting& table, const Cell& cell) {
  // A misspelt "kind" is better named as that than as missing.
  if (!table.Find("kind"))
    table.AllowOnly({"kind", "count", "step", "bases", "file", "bodies", "hold"});
  const std::vector<SamplerKind>& kinds = SamplerKinds();
  const SamplerKind& kind = kinds[IndexOf(kinds, table.Require("kind").Choice(NamesOf(kinds)))];
  return {&kind, kind.read(table, cell)};
}

const SamplerTraits& TraitsOfSampler(std::string_view kind) {
  static constexpr SamplerTraits kUnknown = {Budget::kSamples, false, false, false, false, false,
                                             nullptr};
  const int index = IndexOf(SamplerKinds(), kind);
  return index == kNone ? kUnknown : SamplerKinds()[index].traits;
}

}  // namespace nearmiss

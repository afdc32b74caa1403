#include "model/io/proof_tables.h"

namespace nearmiss {

namespace {

void ReadFit(const Setting& table, FitSettings& fit) {
  table.AllowOnly({"max_shapes", "max_faces", "least_gain", "round_excess"});
  const auto count = [&](std::string_view key, int fallback, int least) {
    return static_cast<int>(table.Or(key, std::int64_t{fallback}).Count(least, 256));
  };
  fit.max_shapes = count("max_shapes", fit.max_shapes, 1);
  fit.max_faces = count("max_faces", fit.max_faces, 6);
  fit.least_gain = table.Or("least_gain", fit.least_gain).Share();
  fit.round_excess = table.Or("round_excess", fit.round_excess).Share();
}

}  // namespace

void ReadProofTables(const Setting& top, Campaign& campaign) {
  ReadFit(top.Section("fit"), campaign.fit);
}

}  // namespace nearmiss

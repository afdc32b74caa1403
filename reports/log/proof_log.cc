#include "reports/log/proof_log.h"

#include <limits>

#include "reports/record/proof_record.h"

namespace nearmiss {

void WriteProof(const PartRecord& record, Hdf5File& file) {
  if (!record.proof) return;
  constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();
  std::vector<double> protrusions;
  protrusions.reserve(record.proof->bodies.size());
  for (const BodyProof& body : record.proof->bodies) {
    protrusions.push_back(body.protrusion.value_or(kAbsent));
  }
  file.Write("/proof/protrusion", protrusions, {0, "m"});
  for (const Envelope envelope : kEnvelopes) {
    std::vector<std::string> statuses;
    std::vector<double> margins;
    std::vector<double> clearances;
    std::vector<double> witnesses;
    for (const PerEnvelope<Claim>& pair : record.proof->pairs) {
      const Claim& claim = pair[envelope];
      statuses.emplace_back(NameOf(claim.status));
      margins.push_back(claim.least_margin.value_or(kAbsent));
      clearances.push_back(claim.clearance.value_or(kAbsent));
      witnesses.insert(witnesses.end(), claim.q.begin(), claim.q.end());
      witnesses.resize(statuses.size() * record.cell.joints.size(), kAbsent);
    }
    const std::string group = std::string("/proof/") + NameOf(envelope);
    file.WriteTexts(group + "/status", statuses);
    file.Write(group + "/least_margin", margins, {0, "m"});
    file.Write(group + "/clearance", clearances, {0, "m"});
    file.Write(group + "/q", witnesses,
               {record.cell.joints.size(), "rad or m, as in /joints/unit"});
  }
}

}  // namespace nearmiss

#pragma once

#include "reports/compare/logged_campaign.h"
#include "reports/log/log_reader.h"

namespace nearmiss {

/// The ways in which a candidate may ask less than its baseline. They are grouped by kind, since
/// one line of a campaign can touch hundreds of pairs.
class Weakenings {
 public:
  /// `kind` opens a sentence, and `item` follows its colon.
  void Add(const std::string& kind, std::string item);
  /// One for each kind, in the order in which they came.
  [[nodiscard]] std::vector<std::string> Sentences() const;

 private:
  std::vector<std::pair<std::string, std::vector<std::string>>> kinds_;
};

/// In the pairs, joints, deflection, shapes, models and ground tests.
void FindCellChanges(const LoggedCampaign& baseline, const LoggedCampaign& candidate,
                     Weakenings& found);

/// Every key that differs, unless IsKnownSafe. A key that the earlier log lacks has its default,
/// and a file goes by its contents.
void FindKeyChanges(const LoggedCampaign& baseline, const LoggedCampaign& candidate,
                    Weakenings& found);

/// The baseline's lists whose rows cannot all be shown to be in the candidate's.
void FindLostRows(const std::array<const LoggedCampaign*, 2>& campaigns,
                  const std::array<const PartReader*, 2>& logs, Weakenings& found);

}  // namespace nearmiss

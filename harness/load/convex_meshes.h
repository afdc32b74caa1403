#pragma once

#include "harness/load/campaign.h"

namespace nearmiss {

/// Replaces each mesh that a model marks as convex with its hull, as Drake and Tesseract do.
void TakeMarkedHulls(Campaign& campaign);

}  // namespace nearmiss

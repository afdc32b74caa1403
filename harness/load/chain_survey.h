#pragma once

#include "harness/load/campaign.h"
#include "model/io/setting.h"

namespace nearmiss {

/// If two arms hold a payload, finds the branches of their chain, and measures how far the named
/// poses and the scenarios are from closing it.
/// @throws InputError if it finds no configuration that closes the chain.
void SurveyChain(const Setting& top, Campaign& campaign);

}  // namespace nearmiss

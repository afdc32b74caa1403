#pragma once

#include "harness/load/campaign.h"
#include "model/io/inputs.h"
#include "model/io/setting.h"
#include "model/settings/motion_settings.h"

// The steps of reading a part that need the oracle's geometry, in their order.

namespace nearmiss {

/// Gives a form to the shapes that an MJCF file only implies. A mesh without faces becomes its
/// hull. A half-space becomes a box with one face in its plane, so wide and deep that no body can
/// tell the two apart.
/// @throws InputError if such a mesh has no volume, or such a box would be too large.
void FormImplicitShapes(const Place& file, Cell& cell, Assumptions& assumptions);

/// Sorts out the pairs that have no joint between their bodies, and only deflect against each
/// other. Those that touch at rest are fastened together, and become allowed. Those that only heat
/// or an uncertain pose could bring nearer, but not within their clearance, are no pair.
void SettleJoinedPairs(Campaign& campaign);

/// Replaces each mesh that a model marks as convex with its hull, as Drake and Tesseract do.
void TakeMarkedHulls(Campaign& campaign);

/// A grasped payload goes with its holder and stays where it is let go, whatever its columns say.
/// For each that the scenario's file has columns for, this reports whether they say the same.
void CheckPayloadColumns(const ScenarioSettings& scenario, const Cell& cell, Inputs& inputs);

/// If two arms hold a payload, finds the branches of their chain, and measures how far the named
/// poses and the scenarios are from closing it.
/// @throws InputError if it finds no configuration that closes the chain.
void SurveyChain(const Setting& top, Campaign& campaign);

}  // namespace nearmiss

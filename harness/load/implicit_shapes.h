#pragma once

#include "harness/load/campaign.h"

namespace nearmiss {

/// Gives a form to the shapes that an MJCF file only implies. A mesh without faces becomes its
/// hull. A half-space becomes a box with one face in its plane, so wide and deep that no body can
/// tell the two apart.
/// @throws InputError if such a mesh has no volume, or such a box would be too large.
void FormImplicitShapes(Campaign& campaign);

}  // namespace nearmiss

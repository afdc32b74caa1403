#pragma once

namespace nearmiss {

// A small process that outlives this one, however it dies, and then kills the process groups that
// it was told of. Without it, a checker that hangs would keep its core for ever.

/// Call it before a child is started: it takes long enough for a kill to fall in between.
void StartGuard();
void GuardGroup(int group);
void ReleaseGroup(int group);

}  // namespace nearmiss

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearmiss::test {

/// A good input for each reader. The first byte picks the reader, and the rest is the file.
[[nodiscard]] std::vector<std::string> FuzzSeeds();

/// Whether the reader took the input, rather than throw an InputError.
/// @throws std::logic_error if what it made breaks a promise of the cell's.
bool FeedReader(std::string_view input);

}  // namespace nearmiss::test

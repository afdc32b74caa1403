#pragma once

#include "reports/log/hdf5_file.h"

namespace nearmiss {

// The digest of a log's content, as docs/log.md describes it. Each dataset and each attribute of
// the root is an entry with a SHA-256 of its own, so that a difference can be named.

/// Hashes everything in the file, stores the result there, and returns the digest.
std::string SealLog(Hdf5File& file);

/// The stored one; empty if the log has none.
[[nodiscard]] std::string DigestOfLog(const Hdf5File& file);

enum class DigestScope : std::uint8_t {
  kRecords,  ///< What verdicts are derived from. It is cheap, whatever the size of the log.
  kAll,      ///< The only one that shows progress, and can be cancelled.
};

/// A clause for each entry that is not as the digest has it. None if the log has no digest.
[[nodiscard]] std::vector<std::string> FindEdits(const Hdf5File& file, DigestScope scope);

/// The names of the entries that both files have, with other contents.
[[nodiscard]] std::vector<std::string> FindOtherEntries(const Hdf5File& file,
                                                        const Hdf5File& other);

}  // namespace nearmiss

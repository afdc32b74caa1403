#include "reports/log/log_digest.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/files.h"
#include "base/supervision.h"
#include "base/transformed.h"

namespace nearmiss {
namespace {

constexpr const char* kDigestAttribute = "digest";
constexpr const char* kEntryNames = "/digest/name";
constexpr const char* kEntryHashes = "/digest/sha256";

using Entries = std::map<std::string, std::string>;

/// Those of attributes start with an @.
std::set<std::string> EntryNames(const Hdf5File& file) {
  std::set<std::string> names;
  for (const std::string& dataset : file.Datasets()) names.insert(dataset);
  for (const std::string& attribute : file.Attributes()) names.insert("@" + attribute);
  for (const char* own : {kEntryNames, kEntryHashes, "@digest"}) names.erase(own);
  return names;
}

std::string EntryInWords(const std::string& name) {
  return name.starts_with('@') ? "the attribute " + name.substr(1) : name;
}

std::string HashOfEntry(const Hdf5File& file, const std::string& name,
                        const std::function<void()>& on_block = {}) {
  if (!name.starts_with('@')) return file.Sha256Of(name, on_block);
  if (const auto text = file.TextAttribute(name.substr(1))) return Sha256(*text);
  const std::optional<std::int64_t> number = file.NumberAttribute(name.substr(1));
  return number ? Sha256(std::to_string(*number)) : "";
}

std::string DigestOf(const Entries& entries) {
  std::string text;
  for (const auto& [name, hash] : entries) text += fmt::format("{}  {}\n", hash, name);
  return Sha256(text);
}

Entries ReadEntries(const Hdf5File& file) {
  Entries entries;
  if (!file.Has(kEntryNames) || !file.Has(kEntryHashes)) return entries;
  const std::vector<std::string> names = file.ReadTexts(kEntryNames);
  const std::vector<std::string> hashes = file.ReadTexts(kEntryHashes);
  for (std::size_t i = 0; i < std::min(names.size(), hashes.size()); ++i)
    entries[names[i]] = hashes[i];
  return entries;
}

/// Empty if it is as the digest has it.
std::string EditOf(const Hdf5File& file, const std::string& name, const std::string& hash,
                   const std::function<void()>& on_block) {
  if (!name.starts_with('@') && !file.Has(name)) return "is gone";
  try {
    return HashOfEntry(file, name, on_block) == hash ? "" : "has changed";
  } catch (const Cancelled&) {
    throw;
  } catch (const std::runtime_error& damage) {
    return fmt::format("has become unreadable ({})", damage.what());
  }
}

}  // namespace

std::string SealLog(Hdf5File& file) {
  Entries entries;
  for (const std::string& name : EntryNames(file)) entries[name] = HashOfEntry(file, name);
  file.WriteTexts(kEntryNames, KeysOf(entries));
  file.WriteTexts(kEntryHashes, Transformed(entries, &Entries::value_type::second));
  std::string digest = DigestOf(entries);
  file.SetAttribute(kDigestAttribute, digest);
  return digest;
}

std::string DigestOfLog(const Hdf5File& file) {
  return file.TextAttribute(kDigestAttribute).value_or("");
}

std::vector<std::string> FindEdits(const Hdf5File& file, DigestScope scope) {
  const Entries entries = ReadEntries(file);
  if (entries.empty() && DigestOfLog(file).empty()) return {};
  std::vector<std::string> edits;
  if (DigestOf(entries) != DigestOfLog(file))
    edits.emplace_back("the attribute digest is not that of /digest");
  const bool takes_all = scope == DigestScope::kAll;
  const auto note = [&](const std::string& name, const std::string& edit) {
    if (edit.empty()) return;
    edits.push_back(fmt::format("{} {} since the log was written", EntryInWords(name), edit));
  };
  double done = 0;
  for (const auto& [name, hash] : entries) {
    if (takes_all) {
      ShowProgress(done++ / static_cast<double>(entries.size()));
      note(name, EditOf(file, name, hash, ThrowIfCancelled));
    } else if (name.ends_with("/record") || name == "/parts") {
      note(name, EditOf(file, name, hash, {}));
    }
  }
  if (!takes_all || entries.empty()) return edits;
  for (const std::string& name : EntryNames(file))
    note(name, entries.contains(name) ? "" : "was added");
  return edits;
}

std::vector<std::string> FindOtherEntries(const Hdf5File& file, const Hdf5File& other) {
  const std::set<std::string> own = EntryNames(file);
  std::vector<std::string> names;
  for (const std::string& name : EntryNames(other)) {
    if (own.contains(name) && !EditOf(file, name, HashOfEntry(other, name), {}).empty())
      names.push_back(EntryInWords(name));
  }
  return names;
}

}  // namespace nearmiss

#include "harness/output/output.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "base/supervision.h"
#include "harness/output/ownership.h"

namespace nearmiss {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftPrefix = ".nearmiss-draft-";

[[noreturn]] void ThrowIsInput(const fs::path& file) {
  throw InputError({file.string()},
                   "this is an input, so nearmiss will not overwrite it; choose another --out");
}

void Require(const Output& output, const std::string& name, Ownership& ownership) {
  if (output.IsInput(name)) ThrowIsInput(output.folder() / name);
  if (const std::string why = ownership.Objection(name); !why.empty()) {
    throw InputError({(output.folder() / name).string()},
                     why + ", so it will not overwrite it; move it, or choose another --out");
  }
}

/// Those of commands that were killed. A living command holds the lock of its own.
void RemoveAbandonedDrafts(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(kDraftPrefix) &&
        fs::is_directory(entry.symlink_status(ignored)) && FolderLock(entry).is_held())
      fs::remove_all(entry, ignored);
  }
}

}  // namespace

Output::Output(fs::path folder, std::vector<fs::path> inputs)
    : folder_(std::move(folder)), inputs_(std::move(inputs)) {}

Output::~Output() {
  std::error_code ignored;
  if (!drafts_.empty()) fs::remove_all(drafts_, ignored);
}

void Output::WriteNamed(const fs::path& file, std::vector<fs::path> inputs,
                        const std::function<void(std::ostream&)>& write) {
  std::error_code absent;
  if (fs::exists(file, absent) && !fs::is_regular_file(file, absent))
    throw InputError({file.string()}, "this is no plain file; choose another --out");
  // A link stays, and the file that it leads to is replaced.
  const fs::path target = fs::is_symlink(file, absent) ? fs::weakly_canonical(file) : file;
  Output output(FolderOf(target), std::move(inputs));
  const std::string name = target.filename().string();
  if (output.IsInput(name)) ThrowIsInput(file);
  const fs::path draft = output.Stream(name, write);
  if (fs::exists(target, absent)) fs::permissions(draft, fs::status(target).permissions(), absent);
  KeepWork();
  CommitFile(draft, target);
}

bool Output::IsInput(const std::string& name) const {
  std::error_code absent;
  return fs::exists(folder_ / name, absent) &&
         std::ranges::any_of(inputs_, [&](const fs::path& input) {
           return fs::equivalent(input, folder_ / name, absent);
         });
}

bool Output::IsFree(const std::string& name) const {
  return !IsInput(name) && Ownership(folder_).Objection(name).empty();
}

void Output::Reserve(const std::vector<std::string>& names) const {
  Ownership ownership(folder_);
  for (const std::string& name : names) Require(*this, name, ownership);
  MakeFolder(folder_);
}

void Output::Write(const std::string& name, std::string_view text) {
  Stream(name, [&](std::ostream& stream) { stream << text; });
  hashes_[name] = Sha256(text);
}

bool Output::Retire(const std::string& name) {
  retired_.insert(name);
  std::error_code absent;
  return fs::exists(fs::symlink_status(folder_ / name, absent));
}

std::map<fs::path, fs::path> Output::Drafts() const {
  std::map<fs::path, fs::path> drafts;
  for (const std::string& name : names_) drafts[folder_ / name] = drafts_ / name;
  return drafts;
}

void Output::Commit() {
  // The work may have taken hours, in which anything may have been put here.
  Ownership ownership(folder_);
  for (const std::string& name : names_) {
    Require(*this, name, ownership);
    retired_.erase(name);
    FlushFile(drafts_ / name);
  }
  std::erase_if(retired_, [&](const std::string& name) {
    return IsInput(name) || !ownership.Objection(name).empty();
  });
  KeepWork();
  for (const std::string& name : names_) MakeFolder((folder_ / name).parent_path());
  const auto list = [&](std::ostream& stream) { stream << ownership.ListWith(hashes_); };
  CommitFile(Stream(Ownership::kListFile, list), folder_ / Ownership::kListFile);
  std::erase(names_, Ownership::kListFile);
  for (const std::string& name : std::exchange(names_, {}))
    fs::rename(drafts_ / name, folder_ / name);
  for (const std::string& name : std::exchange(retired_, {})) fs::remove(folder_ / name);
  FlushFile(folder_);
}

fs::path Output::Draft(const std::string& name) {
  if (drafts_.empty()) {
    MakeFolder(folder_);
    RemoveAbandonedDrafts(folder_);
    std::string pattern = (folder_ / kDraftPrefix).string() + "XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) ThrowUnwritable(folder_ / name);
    drafts_lock_.emplace(drafts_ = pattern);
  }
  if (std::ranges::count(names_, name) == 0) names_.push_back(name);
  fs::create_directories((drafts_ / name).parent_path());
  return drafts_ / name;
}

fs::path Output::Stream(const std::string& name, const std::function<void(std::ostream&)>& write) {
  fs::path draft = Draft(name);
  std::ofstream stream(draft, std::ios::binary);
  if (stream) write(stream);
  stream.close();
  if (!stream) ThrowUnwritable(folder_ / name);
  return draft;
}

}  // namespace nearmiss

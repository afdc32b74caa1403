#include "model/io/campaign/checker_table.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>

namespace nearmiss {

namespace {

constexpr std::int64_t kMostProcesses = 4096;
constexpr std::int64_t kLargestBatch = 1'000'000;

/// In the order of CheckerKind.
const std::vector<std::string> kCheckerKinds = {"runtime", "fcl", "plugin", "process", "recorded"};

/// The keys that only some kinds take.
const std::map<std::string, std::vector<std::string>> kKindsOfKey = {
    {"library", {"plugin"}},
    {"options", {"plugin"}},
    {"command", {"process"}},
    {"files", {"plugin", "process"}},
    {"all_pairs", {"process"}},
    {"batch_header", {"process"}},
    {"answers", {"recorded"}},
    {"processes", {"fcl", "plugin", "process"}},
    {"batch", {"fcl", "plugin", "process"}},
    {"timeout", {"fcl", "plugin", "process"}},
    {"start_timeout", {"fcl", "plugin", "process"}},
};

void RequireKeysOfKind(const Setting& table, const std::string& kind) {
  for (const auto& [key, kinds] : kKindsOfKey) {
    if (const auto stray = table.Find(key); stray && std::ranges::count(kinds, kind) == 0) {
      stray->Fail(fmt::format("does not apply to kind = \"{}\"; set kind = \"{}\", or remove it",
                              kind, fmt::join(kinds, "\" or \"")));
    }
  }
}

std::filesystem::path HashedFile(const Setting& file) {
  file.inputs().Record(file.Path(), file.place());
  return file.Path();
}

void ReadCommand(const Setting& table, CheckerSettings& checker) {
  const Setting command = table.Require("command");
  if (!command.IsArray() || command.Items().empty()) {
    command.Expected(R"(a list of words, such as ["python3", "checker.py"])");
  }  // A word that names a file is the checker's code or its model, so the log vouches for it. An
  // interpreter differs from machine to machine, and counts only if it is all there is.
  bool names_file = table.Find("files").has_value();
  const std::vector<Setting> words = command.Items();
  for (const Setting& word : words) checker.command.push_back(word.Text());
  for (std::size_t i = words.size(); i-- > 0;) {
    const std::filesystem::path named = checker.command[i];
    const std::filesystem::path file = table.inputs().folder() / named;
    std::error_code no_such_file;
    if (!std::filesystem::is_regular_file(file, no_such_file) ||
        (i == 0 && names_file && named.is_absolute()))
      continue;
    table.inputs().Record(file, words[i].place());
    names_file = true;
  }
  if (!names_file) {
    command.Warn(
        "names no file, so --resume, merge and replay cannot tell if the checker has changed; list "
        "its files in checker.files");
  }
  checker.all_pairs = table.Or("all_pairs", checker.all_pairs).Flag();
  checker.batch_header = table.Or("batch_header", checker.batch_header).Flag();
}

void ReadIsolation(const Setting& table, CheckerSettings& checker) {
  // FCL's resolved table stays free of these, so that `--set checker.kind=runtime` works on a log.
  const auto setting = [&](const char* key, auto fallback) {
    return checker.IsUsersOwn() ? std::optional(table.Or(key, fallback)) : table.Find(key);
  };
  if (const auto count = setting("processes", checker.processes))
    checker.processes = count->Count(0, kMostProcesses);
  if (const auto size = setting("batch", checker.batch))
    checker.batch = size->Count(1, kLargestBatch);
  for (auto [key, value] :
       {std::pair("timeout", &checker.timeout), {"start_timeout", &checker.start_timeout}}) {
    if (const auto time = setting(key, *value))
      *value = time->Quantity(Dimension::kTime, Sign::kPositive);
  }
}

}  // namespace

void ReadChecker(const Setting& table, CheckerSettings& checker) {
  std::vector<std::string> keys = {"name",     "kind",    "margin", "body_margins",
                                   "envelope", "padding", "skin",   "time_every"};
  for (const auto& entry : kKindsOfKey) keys.push_back(entry.first);
  table.AllowOnly(keys);
  const std::string kind = table.Or("kind", kCheckerKinds.front()).Choice(kCheckerKinds);
  RequireKeysOfKind(table, kind);
  checker.kind =
      static_cast<CheckerKind>(std::ranges::find(kCheckerKinds, kind) - kCheckerKinds.begin());
  if (const auto name = table.Find("name")) checker.name = name->Name();
  checker.margin = table.Or("margin", checker.margin).Length();
  checker.envelope = table.Or("envelope", checker.envelope && !checker.IsUsersOwn()).Flag();
  checker.time_every = table.Or("time_every", checker.time_every).Count(1);
  for (auto [key, value] : {std::pair("padding", &checker.padding), {"skin", &checker.skin}}) {
    if (checker.kind == CheckerKind::kFcl) {
      *value = table.Or(key, *value).Length();
    } else if (const auto stray = table.Find(key); stray && stray->Length() > 0) {
      stray->Fail("applies to kind = \"fcl\" only; use margin or body_margins");
    }
  }
  for (const Setting& file : table.ItemsOf("files")) HashedFile(file);
  if (checker.kind == CheckerKind::kPlugin) {
    checker.file = HashedFile(table.Require("library"));
    checker.options = table.Or("options", checker.options).Text();
  }
  if (checker.kind == CheckerKind::kProcess) ReadCommand(table, checker);
  if (checker.kind == CheckerKind::kRecorded) {
    checker.file = table.Require("answers").Path();
    // There is none yet when the configurations are exported.
    if (std::filesystem::exists(checker.file)) HashedFile(table.Require("answers"));
  } else if (checker.kind != CheckerKind::kRuntime) {
    ReadIsolation(table, checker);
  }
}

}  // namespace nearmiss

#pragma once

#include <string>
#include <vector>

// Every report, as the text of a file or of the terminal. Each HTML page needs no network.

namespace nearmiss {

struct Comparison;
struct FitReport;
struct Replayed;
struct PartRecord;
struct RunRecord;
struct Verification;

// Of a run. `log_path` is what the replay commands in the report call the log.

[[nodiscard]] std::string RenderHtml(const RunRecord& run, std::size_t part,
                                     const std::string& log_path);
/// Short enough for a CI job's summary.
[[nodiscard]] std::string RenderMarkdown(const RunRecord& run, const std::string& log_path);
/// One test case for the verdict, and one for each criterion and finding.
[[nodiscard]] std::string RenderJunit(const RunRecord& run, const std::string& log_path);
/// For the terminal: verdict, reasons, counts and findings.
[[nodiscard]] std::string RenderSummary(const RunRecord& run);
/// The file name of the page for one part.
[[nodiscard]] std::string PartPage(std::size_t part);

// Of `prove`. Each part of the record must have a proof.

[[nodiscard]] std::string RenderProofPage(const RunRecord& run, std::size_t part);
[[nodiscard]] std::string RenderProofSummary(const RunRecord& run);
[[nodiscard]] std::string ProofPageName(std::size_t part);

// Of the other commands.

[[nodiscard]] std::string RenderComparisonText(const Comparison& comparison);
[[nodiscard]] std::string RenderComparisonMarkdown(const Comparison& comparison);
[[nodiscard]] std::string RenderComparisonHtml(const Comparison& comparison);
[[nodiscard]] std::string RenderVerification(const Verification& verified);
[[nodiscard]] std::string RenderFitSummary(const FitReport& report);
/// What a campaign loads: joints, bodies, open meshes, and allowed and excluded pairs.
[[nodiscard]] std::string RenderInspection(const PartRecord& record);
/// Findings judged again, after the input files that have changed since.
[[nodiscard]] std::string RenderReplay(const PartRecord& record,
                                       const std::vector<std::string>& changed_inputs,
                                       const std::vector<Replayed>& results);

}  // namespace nearmiss

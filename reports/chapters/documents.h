#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/record/fit_report.h"

// Every report, as the text of a file or of the terminal. Each HTML page needs no network.

namespace nearmiss {

struct CellRecord;
struct Comparison;
struct FitReport;
struct Replayed;
struct RunRecord;
struct Verification;

// Of a run. `log_path` is what the replay commands in the report call the log.

/// The page of one part or, without `part`, of the whole run.
[[nodiscard]] std::string RenderHtml(const RunRecord& run, std::optional<std::size_t> part,
                                     const std::string& log_path);
/// The whole run's page on paper. @throws As DrawPdf does.
[[nodiscard]] std::string RenderPdf(const RunRecord& run, const std::string& log_path);
/// Short enough for a CI job's summary.
[[nodiscard]] std::string RenderMarkdown(const RunRecord& run, const std::string& log_path);
/// One test case for the verdict, and one for each criterion, finding and user's requirement.
[[nodiscard]] std::string RenderJunit(const RunRecord& run, const std::string& log_path);
/// For the terminal: verdict, reasons, fixes and counts.
[[nodiscard]] std::string RenderSummary(const RunRecord& run);

constexpr const char* kReportPage = "report.html";
constexpr const char* kReportPdf = "report.pdf";
/// The file name of the page for one of several parts.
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
/// Findings judged again, after the input files that have changed since.
[[nodiscard]] std::string RenderReplay(const CellRecord& cell,
                                       const std::vector<std::string>& changed_inputs,
                                       const std::vector<Replayed>& results);

}  // namespace nearmiss

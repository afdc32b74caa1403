#include <algorithm>

#include "reports/render/formats.h"

namespace nearmiss::reports {
namespace {

Markup CaseElement(const TestCase& test, std::string_view suite) {
  Markup text = test.message;
  for (const std::string& line : test.lines) text += Markup::Lines("\n" + line);
  Markup body = Fill("<system-out>{}</system-out>", text);
  if (test.status == TestCase::Status::kFailed) {
    body = Fill(R"(<failure type="{}" message="{}">{}</failure>)", test.failure_type, test.message,
                text);
  } else if (test.status == TestCase::Status::kSkipped) {
    body = Fill(R"(<skipped message="{}"/>{})", test.message, body);
  }
  return Fill("    <testcase classname=\"{}\" name=\"{}\">\n      {}\n    </testcase>\n", suite,
              test.name, body);
}

Markup Totals(const std::vector<TestCase>& cases) {
  return Fill(R"(tests="{}" failures="{}" errors="0")", cases.size(),
              std::ranges::count(cases, TestCase::Status::kFailed, &TestCase::status));
}

}  // namespace

std::string DrawJunit(const Document& document) {
  std::vector<TestCase> all;
  Markup suites;
  for (const auto& [name, cases] : document.suites) {
    if (cases.empty()) continue;
    // The schema of Jenkins' xUnit plugin allows `skipped` here, and not on <testsuites>.
    suites += Fill("  <testsuite name=\"{}\" {} skipped=\"{}\">\n", name, Totals(cases),
                   std::ranges::count(cases, TestCase::Status::kSkipped, &TestCase::status));
    for (const TestCase& test : cases) suites += CaseElement(test, name);
    suites += Fill("  </testsuite>\n");
    all.insert(all.end(), cases.begin(), cases.end());
  }
  return Fill(
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
             "<testsuites name=\"{}\" {} time=\"{:.3f}\">\n{}</testsuites>\n",
             document.title, Totals(all), document.seconds, suites)
      .source();
}

}  // namespace nearmiss::reports

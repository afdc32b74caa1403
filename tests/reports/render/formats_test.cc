#include "reports/render/formats.h"

#include <gmock/gmock.h>

namespace nearmiss::reports {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

constexpr const char* kHostile = "<b>|\"[x]\n\x1b";

Document SmallDocument() {
  Table table("links", "lr", {"Link", "Gap"});
  table.Add({Literal(kHostile), Alert("2 mm")});
  const ListItem problem{kHostile, {Remedy{{"Widen it.", "Run again."}, "[a]\nb = 1\n"}}};
  const Figure figure{"Plot", Fill("<svg/>"), {{"mean", kInk, Mark::kDot}}, "Read it."};
  return {.title = kHostile,
          .banner = {Tone::kBad, "About", "rejected", kHostile},
          .opening = {Caveat{"Unfinished."}, List{{problem}}},
          .chapters = {{"gaps", "Gaps", {Paragraph{"See " + LinkTo("#a\"", kHostile)}, table}},
                       {"empty", "Empty", {When(false, Note{"Never."})}},
                       {"rich",
                        "Rich",
                        {Folded{"More", {figure}}, Tiles{{{"Misses", "7", "of 9"}}}},
                        kHtml},
                       {"page", "Page", {Fill("<hr>"), Script{"go()"}}}},
          .closing = {Only(kMarkdown, Code{kHostile, "sh"}), Gap{}, Indented{{Line{"End."}}}},
          .suites = {{"empty"},
                     {"s",
                      {{"a", TestCase::Status::kPassed, "", "fine"},
                       {"b", TestCase::Status::kSkipped, "", "waived"},
                       {kHostile, TestCase::Status::kFailed, "miss", "bad", {kHostile}}}}},
          .seconds = 1.5};
}

TEST(Formats, DrawsHtml) {
  const std::string html = DrawHtml(SmallDocument());
  EXPECT_THAT(html, HasSubstr(R"(<title>&lt;b&gt;|&quot;[x]\x0a\x1b</title>)"));
  EXPECT_THAT(html, HasSubstr(R"(nearmiss</a><a href="#gaps">Gaps</a><a href="#rich">Rich</a>)"
                              R"(<a href="#page">Page</a></div></nav>)"));
  EXPECT_THAT(html, EndsWith("</script><script>go()</script></body></html>\n"));
  const std::size_t start = html.find("<main>");
  EXPECT_EQ(html.substr(start, html.find("</main>") - start),
            R"(<main><header class="bad"><div class="banner"><p class="about">About</p>)"
            R"(<h1>rejected</h1><p class="subject">&lt;b&gt;|&quot;[x]\x0a\x1b</p></div>)"
            R"(<p class="caveat doubt">Unfinished.</p><ul><li>&lt;b&gt;|&quot;[x]\x0a\x1b)"
            R"(<ul><li>Widen it.</li><li>Run again.<pre>[a]
b = 1
</pre>
</li></ul></li></ul></header>
<section id="gaps"><h2>Gaps</h2>
<p>See <a href="#a&quot;">&lt;b&gt;|&quot;[x]\x0a\x1b</a></p>
<div class="table"><table id="links"><thead><tr><th>Link</th><th class="r">Gap</th></tr>
</thead><tbody><tr><td><code>&lt;b&gt;|&quot;[x]\x0a\x1b</code></td>)"
            R"(<td class="r"><b class="missed">2 mm</b></td></tr>
</tbody></table></div></section>
<section id="rich"><h2>Rich</h2>
<details class="folded"><summary>More</summary><figure><h3>Plot</h3><svg/><ul class="legend">)"
            R"(<li><i class="dot" style="color:#1c2530"></i>mean</li></ul>)"
            R"(<figcaption>Read it.</figcaption></figure>
</details>
<dl class="tiles"><div><dt>Misses</dt><dd>7<small>of 9</small></dd></div></dl></section>
<section id="page"><h2>Page</h2>
<hr></section>
<p>End.</p>
)");
}

TEST(Formats, DrawsMarkdown) {
  EXPECT_EQ(DrawMarkdown(SmallDocument()), R"(> Unfinished.

- \<b\>\|"\[x\]\\x0a\\x1b
  - **Next:** Widen it. Run again.
    ```toml
    [a]
    b = 1
    ```

## Gaps

See \<b\>\|"\[x\]\\x0a\\x1b

| Link | Gap |
|---|--:|
| \<b\>\|"\[x\]\\x0a\\x1b | 2 mm |

More:

Plot: Read it.

- Misses: 7 (of 9)

```sh
<b>|"[x]
\x1b
```

End.
)");
}

TEST(Formats, DrawsForTheTerminal) {
  EXPECT_EQ(DrawTerminal(SmallDocument()), R"(Unfinished.
- <b>|"[x]\x0a\x1b
  Next: Widen it. Run again.
          [a]
          b = 1

Gaps
See <b>|"[x]\x0a\x1b
  Link               Gap
  <b>|"[x]\x0a\x1b  2 mm

More:
Plot: Read it.
  Misses  7 (of 9)

  End.
)");
}

TEST(Formats, TheTerminalWrapsParagraphsButNotLines) {
  const std::string word(60, 'a');
  const std::string words = word + " " + word;
  EXPECT_EQ(DrawTerminal({.opening = {Indented{{Paragraph{words, 1}}}, Line{words}}}),
            "  " + word + "\n   " + word + "\n" + words + "\n");
}

TEST(Formats, DrawsJunit) {
  EXPECT_EQ(DrawJunit(SmallDocument()), R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="&lt;b&gt;|&quot;[x]\x0a\x1b" tests="3" failures="1" errors="0" time="1.500">
  <testsuite name="s" tests="3" failures="1" errors="0" skipped="1">
    <testcase classname="s" name="a">
      <system-out>fine</system-out>
    </testcase>
    <testcase classname="s" name="b">
      <skipped message="waived"/><system-out>waived</system-out>
    </testcase>
    <testcase classname="s" name="&lt;b&gt;|&quot;[x]\x0a\x1b">
      <failure type="miss" message="bad">bad
&lt;b&gt;|&quot;[x]
\x1b</failure>
    </testcase>
  </testsuite>
</testsuites>
)");
}

}  // namespace
}  // namespace nearmiss::reports

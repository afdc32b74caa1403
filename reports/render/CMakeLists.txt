include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

# Debian's libjs-three. Reports carry it inside them, so that they need no network.
find_path(THREE_JS_DIR three.min.js PATH_SUFFIXES share/javascript/three REQUIRED)

nearmiss_library(render
  SOURCES
    page/html.cc
    page/markdown.cc
    page/markup.cc
    page/plot.cc
    parts.cc
    phrases.cc
    report_html.cc
    report_junit.cc
    report_markdown.cc
    sections/counts.cc
    sections/distribution_plots.cc
    sections/findings.cc
    sections/pair_maps.cc
    sections/provenance.cc
    sections/scene.cc
    sections/scope.cc
    sections/sweep_strips.cc
    sections/verdict.cc
    comparison.cc
    comparison_tables.cc
    terminal_inspection.cc
    terminal_replay.cc
    terminal_summary.cc
    text_table.cc
  PUBLIC nearmiss::record fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json)

set(header reports/render/assets/assets.h)
nearmiss_embed(nearmiss_render ${header} PageStyle assets/page.css)
nearmiss_embed(nearmiss_render ${header} PageScript assets/page.js)
nearmiss_embed(nearmiss_render ${header} ViewerScript
  assets/three_licence.js
  ${THREE_JS_DIR}/three.min.js
  ${THREE_JS_DIR}/examples/js/controls/OrbitControls.js
  assets/cell_scene.js
  assets/viewer.js)

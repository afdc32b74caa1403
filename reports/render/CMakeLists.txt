include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
nearmiss_folder(render . IN reports USES base LINKS Eigen3::Eigen)
add_subdirectory(typeset)

# Debian's libjs-three. Reports carry it inside them, so that they need no network.
find_path(THREE_JS_DIR three.min.js PATH_SUFFIXES share/javascript/three REQUIRED)
set(three assets/three_licence.js ${THREE_JS_DIR}/three.min.js
  ${THREE_JS_DIR}/examples/js/controls/OrbitControls.js assets/cell_scene.js)

nearmiss_embed(nearmiss_reports PageStyle assets/page.css assets/plot.css)
nearmiss_embed(nearmiss_reports PlotStyle assets/plot.css)
nearmiss_embed(nearmiss_reports PageScript assets/page.js)
nearmiss_embed(nearmiss_reports CellViewScript ${three})
nearmiss_embed(nearmiss_reports ViewerScript ${three} assets/viewer.js)
nearmiss_embed(nearmiss_reports ProtrusionScript assets/protrusions.js)
nearmiss_embed(nearmiss_reports MotionScript assets/motion_player.js)

target_sources(nearmiss_record PRIVATE proof_record.cc)
target_sources(nearmiss_log PRIVATE proof_log.cc)
target_sources(nearmiss_render PRIVATE fit_report.cc proof_render.cc)

# A generated source belongs to a target of its own folder.
nearmiss_library(proof_assets)
set(header reports/proof/proof_assets.h)
nearmiss_embed(nearmiss_proof_assets ${header} ProtrusionScript protrusions.js)
nearmiss_embed(nearmiss_proof_assets ${header} SceneScript
  ../render/assets/three_licence.js
  ${THREE_JS_DIR}/three.min.js
  ${THREE_JS_DIR}/examples/js/controls/OrbitControls.js
  ../render/assets/cell_scene.js)
target_link_libraries(nearmiss_render PRIVATE nearmiss::proof_assets)

target_sources(nearmiss_record PRIVATE motion_criteria.cc motion_json.cc motion_record.cc)
target_sources(nearmiss_log PRIVATE motion_log.cc)
target_sources(nearmiss_render PRIVATE motion_render.cc motion_view.cc)
target_sources(nearmiss_tally PRIVATE motion_tally.cc)

# Its own target, since a custom command serves only the targets of its folder.
add_library(nearmiss_motion_script OBJECT)
nearmiss_configure(nearmiss_motion_script)
target_link_libraries(nearmiss_motion_script PRIVATE Eigen3::Eigen)
nearmiss_embed(nearmiss_motion_script reports/motion/motion_view.h MotionScript motion_player.js)
target_sources(nearmiss_render PRIVATE $<TARGET_OBJECTS:nearmiss_motion_script>)

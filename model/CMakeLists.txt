nearmiss_library(cell SOURCES cell/cell.cc PUBLIC Eigen3::Eigen)
if(NOT NEARMISS_HARNESS)
  return()
endif()

nearmiss_library(mesh SOURCES cell/census.cc cell/mesh.cc PUBLIC nearmiss::cell)

find_package(yaml-cpp REQUIRED)

nearmiss_library(io
  SOURCES
    io/campaign_file.cc
    io/checker_table.cc
    io/csv_layout.cc
    io/csv_records.cc
    io/deflection_terms.cc
    io/dh_table.cc
    io/document.cc
    io/input_error.cc
    io/inputs.cc
    io/joint_csv.cc
    io/kinematic_tree.cc
    io/limits.cc
    io/mesh_file.cc
    io/mesh_obj.cc
    io/mesh_scene.cc
    io/mesh_step.cc
    io/mesh_stl.cc
    io/model_placement.cc
    io/monitor_table.cc
    io/motion_tables.cc
    io/neighbours.cc
    io/object_table.cc
    io/packages.cc
    io/pair_table.cc
    io/parts.cc
    io/plausibility.cc
    io/phase_tables.cc
    io/polygon.cc
    io/proof_tables.cc
    io/robot_campaign.cc
    io/robot_model.cc
    io/robot_table.cc
    io/run_tables.cc
    io/scene_file.cc
    io/scenario_table.cc
    io/search_tables.cc
    io/setting.cc
    io/sphere_files.cc
    io/srdf.cc
    io/text.cc
    io/tool.cc
    io/units.cc
    io/urdf.cc
    io/urdf_extensions.cc
    io/urdf_placement.cc
    io/xml.cc
    io/yaml.cc
  PUBLIC nearmiss::mesh
  PRIVATE assimp::assimp fmt::fmt OpenSSL::Crypto tinyxml2::tinyxml2 tomlplusplus::tomlplusplus
          yaml-cpp)

add_subdirectory(export)
add_subdirectory(step)

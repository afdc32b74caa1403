robot_cfg:
  kinematics:
    collision_link_names: [base, upper, fore, hand]
    collision_sphere_buffer: 0.002
    self_collision_ignore: {base: [upper], upper: [fore], fore: [hand]}
    collision_spheres:
      base: [{center: [0, 0, 0.1], radius: 0.12}]
      upper: [{center: [0.1, 0, 0], radius: 0.07}, {center: [0.3, 0, 0], radius: 0.07}]
      fore: [{center: [0.08, 0, 0], radius: 0.05}, {center: [0.22, 0, 0], radius: 0.05}]
      hand: [{center: [0, 0, 0], radius: 0.03}]

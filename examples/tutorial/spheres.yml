# The checker's model of arm.urdf: spheres in each link's frame, in metres.
# One sphere is too small on purpose; docs/tutorial.md finds it.
collision_spheres:
  base:
    - {center: [0, 0, 0.05], radius: 0.095}
  shoulder:
    - {center: [0, 0, 0.03], radius: 0.059}
    - {center: [0, 0, 0.12], radius: 0.081}
  upper_arm:
    - {center: [0, 0, 0.03], radius: 0.049}
    - {center: [0, 0, 0.09], radius: 0.049}
    - {center: [0, 0, 0.15], radius: 0.049}
    - {center: [0, 0, 0.21], radius: 0.049}
    - {center: [0, 0, 0.27], radius: 0.049}
    - {center: [0, 0, 0.35], radius: 0.064}
  forearm:
    - {center: [0, 0, 0.024], radius: 0.039}
    - {center: [0, 0, 0.072], radius: 0.039}
    - {center: [0, 0, 0.12], radius: 0.039}
    - {center: [0, 0, 0.168], radius: 0.039}
    - {center: [0, 0, 0.216], radius: 0.039}
  wrist:
    - {center: [0, 0, 0.025], radius: 0.038}
    - {center: [0, 0, 0.08], radius: 0.046}
  flange:
    - {center: [0, 0, 0.0225], radius: 0.034}
    - {center: [0, 0, 0.0675], radius: 0.034}
  gripper:
    - {center: [0, 0.02, 0.02], radius: 0.035}
    - {center: [0, -0.02, 0.02], radius: 0.035}
    - {center: [0, 0.03, 0.055], radius: 0.019}
    - {center: [0, 0.03, 0.085], radius: 0.019}
    - {center: [0, -0.03, 0.055], radius: 0.019}
    - {center: [0, -0.03, 0.085], radius: 0.019}
    - {center: [0.045, 0, 0.025], radius: 0.020}  # the camera

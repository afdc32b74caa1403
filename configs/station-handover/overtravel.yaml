# From the end of the handover, the aft shoulder goes on until the unit meets the port.
joint_names: [fore/shoulder_roll, fore/shoulder_yaw, fore/shoulder_pitch, fore/elbow_pitch, fore/wrist_pitch, fore/wrist_yaw, fore/wrist_roll, aft/shoulder_roll, aft/shoulder_yaw, aft/shoulder_pitch, aft/elbow_pitch, aft/wrist_pitch, aft/wrist_yaw, aft/wrist_roll, port_wing/rotation, starboard_wing/rotation]
points:
- positions: [-0.641364, -0.482578, -0.784226, 2.193627, -0.394694, 0.781617, -0.851598, -0.461173, 0.436714, -1.36147, 2.614857, -1.253387, 1.134082, -0.461173, 0.0, 0.0]
  time_from_start: {sec: 0, nanosec: 0}
- positions: [-0.641364, -0.482578, -0.784226, 2.193627, -0.394694, 0.781617, -0.851598, -0.461173, 0.436714, -1.66147, 2.614857, -1.253387, 1.134082, -0.461173, 0.0, 0.0]
  time_from_start: {sec: 15, nanosec: 0}

<?xml version="1.0"?>
<!-- The six-joint arm of docs/tutorial.md. Its collision elements are its true shape. -->
<robot name="arm">
  <link name="base">
    <collision>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.08" length="0.1"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_pan" type="revolute">
    <parent link="base"/>
    <child link="shoulder"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="100" velocity="2"/>
  </joint>
  <link name="shoulder">
    <collision>
      <origin xyz="0 0 0.06"/>
      <geometry><cylinder radius="0.05" length="0.12"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.12" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.055" length="0.11"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.12"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5708" upper="1.5708" effort="100" velocity="2"/>
  </joint>
  <link name="upper_arm">
    <collision>
      <origin xyz="0 0 0.175"/>
      <geometry><cylinder radius="0.038" length="0.35"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.35" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.045" length="0.09"/></geometry>
    </collision>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.35"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.4435" upper="2.4435" effort="60" velocity="2"/>
  </joint>
  <link name="forearm">
    <collision>
      <origin xyz="0 0 0.12"/>
      <geometry><cylinder radius="0.03" length="0.24"/></geometry>
    </collision>
  </link>

  <joint name="wrist_roll" type="revolute">
    <parent link="forearm"/>
    <child link="wrist"/>
    <origin xyz="0 0 0.24"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="20" velocity="3"/>
  </joint>
  <link name="wrist">
    <collision>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.028" length="0.08"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.08" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.032" length="0.064"/></geometry>
    </collision>
  </link>

  <joint name="wrist_pitch" type="revolute">
    <parent link="wrist"/>
    <child link="flange"/>
    <origin xyz="0 0 0.08"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.7453" upper="1.7453" effort="20" velocity="3"/>
  </joint>
  <link name="flange">
    <collision>
      <origin xyz="0 0 0.045"/>
      <geometry><cylinder radius="0.025" length="0.09"/></geometry>
    </collision>
  </link>

  <joint name="tool_roll" type="revolute">
    <parent link="flange"/>
    <child link="gripper"/>
    <origin xyz="0 0 0.09"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="10" velocity="3"/>
  </joint>
  <link name="gripper">
    <collision name="palm">
      <origin xyz="0 0 0.02"/>
      <geometry><box size="0.04 0.08 0.04"/></geometry>
    </collision>
    <collision name="left_finger">
      <origin xyz="0 0.03 0.07"/>
      <geometry><box size="0.016 0.01 0.06"/></geometry>
    </collision>
    <collision name="right_finger">
      <origin xyz="0 -0.03 0.07"/>
      <geometry><box size="0.016 0.01 0.06"/></geometry>
    </collision>
    <collision name="camera">
      <origin xyz="0.045 0 0.025"/>
      <geometry><box size="0.05 0.04 0.04"/></geometry>
    </collision>
  </link>
</robot>

<robot name="arm">
  <link name="base">
    <visual><origin xyz="0 0 0.1"/><geometry><mesh filename="block.obj" scale="0.2 0.2 0.2"/></geometry></visual>
    <collision><origin xyz="0 0 0.1"/><geometry><box size="0.2 0.2 0.2"/></geometry></collision>
  </link>
  <link name="upper">
    <visual><origin xyz="0.2 0 0"/><geometry><mesh filename="block.obj" scale="0.4 0.06 0.06"/></geometry></visual>
    <collision><origin xyz="0.2 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.03" length="0.4"/></geometry></collision>
  </link>
  <link name="fore">
    <visual><origin xyz="0.15 0 0"/><geometry><mesh filename="block.obj" scale="0.3 0.05 0.05"/></geometry></visual>
    <collision><origin xyz="0.15 0 0"/><geometry><box size="0.3 0.04 0.04"/></geometry></collision>
  </link>
  <link name="hand">
    <visual><geometry><mesh filename="scoop.stl"/></geometry></visual>
    <collision><geometry><sphere radius="0.04"/></geometry></collision>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="upper"/><origin xyz="0 0 0.2"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="0.3" effort="1" velocity="1"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper"/><child link="fore"/><origin xyz="0.4 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.9" upper="2.9" effort="1" velocity="1"/>
  </joint>
  <joint name="wrist" type="continuous">
    <parent link="fore"/><child link="hand"/><origin xyz="0.32 0 0"/><axis xyz="1 0 0"/>
  </joint>
</robot>

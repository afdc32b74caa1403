<!-- Uses each way that MJCF has to place or size a geom. Angles are in degrees. -->
<mujoco>
  <compiler assetdir="meshes" eulerseq="zYx"/>
  <default>
    <mesh scale="1.1 1 0.9"/>
    <default class="arm">
      <joint axis="0 1 0" range="-100 120"/>
      <geom type="capsule" size="0.02 0.05"/>
      <default class="turned"><geom euler="10 20 30" type="box" size="0.01 0.02 0.03"/></default>
    </default>
    <default class="drawn"><geom contype="0" conaffinity="0" group="2"/></default>
  </default>
  <asset>
    <mesh file="wedge.obj"/>
    <mesh name="moved" file="wedge.obj" refpos="0.01 0.02 0.03" refquat="1 2 3 4" scale="-1 0.5 0.7"/>
    <mesh name="exact" file="wedge.obj" inertia="exact" scale="1 -1 1"/>
    <mesh name="shell" file="wedge.obj" inertia="shell"/>
    <mesh name="tiny" file="wedge.obj" scale="0.1 0.1 0.1"/>
    <mesh name="cloud" vertex="0 0 0  0.05 0 0  0 0.06 0  0 0 0.07  0.04 0.05 0.06"/>
    <mesh name="tetra" vertex="0 0 0  0.03 0 0  0 0.04 0  0 0 0.05" face="0 2 1  0 1 3  0 3 2  1 2 3"/>
  </asset>
  <worldbody>
    <geom name="floor" type="plane" size="0.1 0.1 0.1" pos="3 0 -0.3" euler="5 3 -4"/>
    <geom type="cylinder" fromto="0.5 0 0 0.5 0.1 0.4" size="0.03"/>
    <frame pos="0 0.1 0" euler="30 0 0" childclass="arm">
      <body name="base" xyaxes="1 1 0 0 1 0.2">
        <geom size="0.03"/>
        <geom type="plane" size="1 1 1" pos="0 0.7 0" zaxis="0 -1 0"/>
        <body pos="0 0 0.1" quat="2 0 0 1">
          <body name="upper" pos="0 0.05 0.1" euler="15 -25 35">
            <joint name="lift" type="slide" axis="0 0 2" range="-0.1 0.1"/>
            <frame pos="0.01 0 0" axisangle="0 0 1 25">
              <joint name="swing" pos="0.02 0.01 -0.03" ref="35"/>
              <geom class="turned" size="0.015"/>
            </frame>
            <joint name="roll" axis="1 0 0" limited="false"/>
            <geom class="turned" quat="1 0 1 0"/>
            <geom class="turned" zaxis="0 0 -1"/>
            <geom type="box" fromto="0 0 0 0.05 0.06 0.1" size="0.01"/>
            <geom type="ellipsoid" size="0.02 0.02 0.02" pos="0 0 0.15"/>
            <body name="fore" pos="0 0 0.25">
              <joint name="elbow" pos="0 0 -0.02"/>
              <geom type="mesh" mesh="wedge" pos="0.01 0 0" euler="3 4 5"/>
              <geom type="mesh" mesh="moved"/>
              <geom type="mesh" mesh="cloud"/>
              <geom class="drawn" type="mesh" mesh="tetra"/>
              <geom mesh="wedge" fitscale="1.2" quat="1 1 0 0"/>
              <geom type="box" mesh="moved"/>
              <geom type="cylinder" mesh="exact"/>
              <geom type="sphere" mesh="tetra"/>
              <geom type="box" mesh="shell"/>
              <geom type="box" mesh="tiny"/>
              <include file="parts/hand.xml"/>
            </body>
          </body>
          <joint axis="0 0 1"/>
          <geom fromto="0 0 0 0 0.05 0.1"/>
        </body>
      </body>
    </frame>
    <body name="post" pos="-0.4 0 0.3"><geom name="post" size="0.05" contype="3"/></body>
  </worldbody>
  <contact>
    <exclude body1="base" body2="upper"/>
    <exclude body1="world" body2="hand"/>
    <pair geom1="finger_tip" geom2="floor"/>
  </contact>
  <equality><joint joint1="finger" joint2="thumb" polycoef="0.1 -8"/></equality>
  <keyframe><key name="rest" qpos="0.1 0.05 0.2 0.3 0.4 0.02 0.369"/></keyframe>
</mujoco>

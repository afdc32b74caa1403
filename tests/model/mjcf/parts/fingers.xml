<mujocoinclude>
  <body name="thumb" pos="0.04 0 0.03">
    <joint name="thumb" type="slide" axis="1 0 0" range="0 0.03" ref="0.01"/>
    <geom name="thumb_tip" size="0.008" contype="2" conaffinity="2"/>
  </body>
  <body name="finger" pos="-0.04 0 0.03">
    <joint name="finger" axis="0 1 0" ref="20"/>
    <geom name="finger_tip" size="0.009" pos="0 0 0.02" contype="0" conaffinity="0"/>
  </body>
</mujocoinclude>

<mujocoinclude>
  <body name="hand" pos="0 0 0.2" zaxis="1 2 3">
    <geom name="palm" type="box" size="0.03 0.02 0.01" axisangle="1 1 0 40"/>
    <include file="fingers.xml"/>
  </body>
</mujocoinclude>

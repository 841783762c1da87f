<?xml version="1.0"?>
<!-- A turret with two links of 0.4 m. At zero they point straight up. -->
<robot name="arm">
  <link name="base">
    <visual><origin xyz="0 0 0.05"/><geometry><cylinder radius="0.1" length="0.1"/></geometry></visual>
  </link>
  <link name="turret"/>
  <link name="upper">
    <inertial>
      <origin xyz="0 0 0.2"/><mass value="2"/>
      <inertia ixx="0.0273" iyy="0.0273" izz="0.0012" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.2"/><geometry><box size="0.06 0.06 0.4"/></geometry></visual>
  </link>
  <link name="fore">
    <inertial>
      <origin xyz="0 0 0.2"/><mass value="1"/>
      <inertia ixx="0.0135" iyy="0.0135" izz="0.0003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.2"/><geometry><box size="0.04 0.04 0.4"/></geometry></visual>
  </link>
  <link name="hand"/>

  <joint name="turn" type="continuous">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.1"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper"/><axis xyz="0 1 0"/>
    <limit lower="-1.7" upper="1.7" effort="50" velocity="5"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper"/><child link="fore"/><origin xyz="0 0 0.4"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="20" velocity="5"/>
  </joint>
  <joint name="wrist" type="fixed">
    <parent link="fore"/><child link="hand"/><origin xyz="0 0 0.4"/>
  </joint>
</robot>

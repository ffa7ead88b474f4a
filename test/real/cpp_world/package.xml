<?xml version="1.0"?>
<package format="3">
  <name>cpp_world</name>
  <version>0.0.0</version>
  <description>A world in C++, for the tests of pbrms</description>
  <maintainer email="maintainers@pbrms.invalid">The pbrms maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>pbrms</depend>
  <depend>rclcpp</depend>
  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>

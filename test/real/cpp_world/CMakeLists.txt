cmake_minimum_required(VERSION 3.20)
project(cpp_world C CXX)

find_package(ament_cmake REQUIRED)
find_package(pbrms REQUIRED)
find_package(rclcpp REQUIRED)

add_executable(corridor corridor.cpp)
target_link_libraries(corridor rclcpp::rclcpp pbrms::pbrms__rosidl_typesupport_cpp)
install(TARGETS corridor DESTINATION lib/cpp_world)
ament_package()

# colcon builds the whole package from this. `pbrms interfaces` builds just msg/ and action/.
cmake_minimum_required(VERSION 3.20)
project(pbrms C CXX)

option(PBRMS_INTERFACES_ONLY "Leave out what pip has installed already" OFF)
option(PBRMS_CPP "Build the type supports that C++ nodes and rosbag2 need" ON)
set(PBRMS_UNSET "" CACHE STRING "Variables that the pbrms command must not inherit")

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)
find_package(action_msgs REQUIRED)

# PyPI's ROS wheels name include folders of the machine that built them.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target IN LISTS imported)
  set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endforeach()

if(NOT PBRMS_CPP)
  list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
endif()

# The Python modules find our libraries by themselves, so that nothing has to be sourced.
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/../../..")
string(APPEND CMAKE_MODULE_LINKER_FLAGS " -Wl,--no-as-needed")

file(GLOB definitions RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg action/*.action)
rosidl_generate_interfaces(pbrms ${definitions} DEPENDENCIES geometry_msgs std_msgs)

# ROS loads these by their bare names, which works outside the library path once they are loaded.
foreach(support rosidl_typesupport_fastrtps_c rosidl_typesupport_introspection_c)
  if(TARGET pbrms__${support})
    target_link_libraries(pbrms_s__rosidl_typesupport_c PRIVATE pbrms__${support})
  endif()
endforeach()

list(TRANSFORM PBRMS_UNSET PREPEND "-u " OUTPUT_VARIABLE unset)
list(JOIN unset " " unset)
configure_file(resource/command.in bin/pbrms @ONLY)
install(PROGRAMS "${PROJECT_BINARY_DIR}/bin/pbrms" DESTINATION bin)

if(NOT PBRMS_INTERFACES_ONLY)
  install(
    DIRECTORY pbrms_ros DESTINATION "${PYTHON_INSTALL_DIR}"
    PATTERN __pycache__ EXCLUDE)
  install(
    DIRECTORY config launch rm_specs schemas weights DESTINATION share/pbrms
    PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY scripts/ DESTINATION lib/pbrms USE_SOURCE_PERMISSIONS)

  # Worlds are found through the entry points in setup.py.
  add_custom_target(entry_points ALL
    COMMAND Python3::Interpreter setup.py --quiet egg_info --egg-base "${PROJECT_BINARY_DIR}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set(python_version "py${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}")
  install(
    FILES "${PROJECT_BINARY_DIR}/pbrms.egg-info/entry_points.txt"
    DESTINATION "${PYTHON_INSTALL_DIR}/pbrms-${pbrms_VERSION}-${python_version}.egg-info")

  if(BUILD_TESTING)
    find_package(ament_cmake_pytest REQUIRED)
    ament_add_pytest_test(pytest test WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" TIMEOUT 3600)
  endif()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()

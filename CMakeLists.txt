# Cargo builds the static library, and CMake links the shared one from it. So the platform's own
# rules give it a versioned name, and Cargo needs no special flags and builds only once.
cmake_minimum_required(VERSION 3.18)

file(STRINGS Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(geomexp VERSION ${version} LANGUAGES C
  DESCRIPTION "k-means, geometric expectile clustering and their kernel forms")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml include/geomexp.h)

file(READ include/geomexp.h header)
string(REGEX MATCHALL "\n[a-z][a-z0-9_ ]*[ *]geomexp_[a-z0-9_]+\\(" functions "${header}")
list(TRANSFORM functions REPLACE "^.*[ *](geomexp_[a-z0-9_]+)\\($" "\\1")

include(GNUInstallDirs)
# A folder under the prefix is named from there, so that the tree can move.
string(FIND "${CMAKE_INSTALL_LIBDIR}" "${CMAKE_INSTALL_PREFIX}/" prefix_position)
if(prefix_position EQUAL 0)
  file(RELATIVE_PATH CMAKE_INSTALL_LIBDIR "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_LIBDIR}")
endif()
if(IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
  set(installed_libdir "${CMAKE_INSTALL_LIBDIR}")
else()
  set(installed_libdir "$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}")
endif()

include(cmake/cargo.cmake)
include(cmake/exports.cmake)

add_library(geomexp_static INTERFACE)
add_dependencies(geomexp_static geomexp_cargo)
target_link_libraries(geomexp_static INTERFACE
  "$<BUILD_INTERFACE:${archive}>"
  "$<INSTALL_INTERFACE:${installed_libdir}/${archive_name}>"
  ${system_libraries})

file(CONFIGURE OUTPUT empty.c CONTENT "typedef int geomexp_has_no_c_source;\n")
add_library(geomexp SHARED "${PROJECT_BINARY_DIR}/empty.c")
target_link_libraries(geomexp PRIVATE geomexp_static)
set_target_properties(geomexp PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
geomexp_export_only(geomexp "${functions}")
if(MSVC)
  # The static library already has the name geomexp.lib.
  set_target_properties(geomexp PROPERTIES IMPORT_SUFFIX .dll.lib)
endif()

foreach(target geomexp geomexp_static)
  add_library(geomexp::${target} ALIAS ${target})
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()

include(cmake/install.cmake)

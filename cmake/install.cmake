# What `cmake --install` and `cpack` put in place. No file names the prefix, so the tree can move,
# unless the libraries go outside it.
include(CMakePackageConfigHelpers)

install(TARGETS geomexp geomexp_static EXPORT geomexp)
install(FILES "${archive}" TYPE LIB)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/geomexp")

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/geomexp")
install(EXPORT geomexp NAMESPACE geomexp:: FILE geomexp-targets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(geomexp-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/geomexp-config.cmake "${PROJECT_BINARY_DIR}/geomexp-config-version.cmake"
  DESTINATION "${package_dir}")

file(RELATIVE_PATH libdir_to_includedir
  "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " " system_link_flags)
configure_file(cmake/geomexp.pc.in geomexp.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/geomexp.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  execute_process(COMMAND "${GEOMEXP_RUSTC}" --print host-tuple
    OUTPUT_VARIABLE CPACK_SYSTEM_NAME OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()

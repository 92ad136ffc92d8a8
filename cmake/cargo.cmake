# Defines the target geomexp_cargo, which builds `archive`, and the `system_libraries` it needs.
find_program(GEOMEXP_CARGO cargo REQUIRED)
find_program(GEOMEXP_RUSTC rustc REQUIRED)
set(GEOMEXP_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds geomexp")

set(archive_name "${CMAKE_STATIC_LIBRARY_PREFIX}geomexp${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(archive "${PROJECT_BINARY_DIR}/static/${archive_name}")

configure_file(cmake/build-archive.cmake.in build-archive.cmake @ONLY)
add_custom_target(geomexp_cargo
  COMMAND "${CMAKE_COMMAND}" -P "${PROJECT_BINARY_DIR}/build-archive.cmake"
  BYPRODUCTS "${archive}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

# Only Rust's standard library links to the system, so an empty crate needs what geomexp needs.
file(WRITE "${PROJECT_BINARY_DIR}/empty.rs" "")
execute_process(
  COMMAND "${GEOMEXP_RUSTC}" --crate-type staticlib --print native-static-libs empty.rs -o empty.a
  WORKING_DIRECTORY "${PROJECT_BINARY_DIR}"
  ERROR_VARIABLE report)
file(REMOVE "${PROJECT_BINARY_DIR}/empty.a")
if(NOT report MATCHES "native-static-libs: ([^\n]*)")
  message(FATAL_ERROR "rustc did not name the system libraries of a static library:\n${report}")
endif()
separate_arguments(system_libraries NATIVE_COMMAND "${CMAKE_MATCH_1}")
# The compiler adds its own runtime, and naming the shared one would break a link with -static.
list(FILTER system_libraries EXCLUDE REGEX "^(-lgcc_s|-lc|/defaultlib:.*)$")

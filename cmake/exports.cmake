# Makes `target` take from the archive, and export, the functions that `header` declares.
function(geomexp_export_only target header)
  file(READ "${header}" text)
  string(REGEX MATCHALL "\n[a-z][a-z0-9_ ]*[ *]geomexp_[a-z0-9_]+\\(" names "${text}")
  list(TRANSFORM names REPLACE "^.*[ *](geomexp_[a-z0-9_]+)\\($" "\\1")

  if(WIN32)
    list(JOIN names "\n" lines)
    file(CONFIGURE OUTPUT exports.def CONTENT "EXPORTS\n${lines}\n")
    target_sources(${target} PRIVATE "${PROJECT_BINARY_DIR}/exports.def")
  elseif(APPLE)
    list(TRANSFORM names PREPEND "LINKER:-exported_symbol,_")
    target_link_options(${target} PRIVATE ${names} LINKER:-dead_strip)
  else()
    file(CONFIGURE OUTPUT exports.map CONTENT "{ global: geomexp_*; local: *; };\n")
    list(TRANSFORM names PREPEND "LINKER:--undefined=")
    target_link_options(${target} PRIVATE ${names}
      "LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map"
      LINKER:--gc-sections,--strip-debug,--no-undefined,-z,relro,-z,now)
  endif()
endfunction()

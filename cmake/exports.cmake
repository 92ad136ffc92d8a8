# Makes `target` take from the archive, and export, the functions `names`.
function(geomexp_export_only target names)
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

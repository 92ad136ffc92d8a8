# Defines geomexp::geomexp (the shared library) and geomexp::geomexp_static.
include("${CMAKE_CURRENT_LIST_DIR}/geomexp-targets.cmake")

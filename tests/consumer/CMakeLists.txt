# A user's project. It fetches geomexp if given GEOMEXP_URL, and otherwise finds an installed one.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES C CXX)

if(GEOMEXP_URL)
  include(FetchContent)
  FetchContent_Declare(geomexp GIT_REPOSITORY "${GEOMEXP_URL}" GIT_TAG "${GEOMEXP_TAG}")
  FetchContent_MakeAvailable(geomexp)
else()
  find_package(geomexp 0.1 REQUIRED)
endif()

add_executable(shared_c main.c)
target_link_libraries(shared_c PRIVATE geomexp::geomexp)

add_executable(static_c main.c)
target_link_libraries(static_c PRIVATE geomexp::geomexp_static)

add_executable(shared_cpp main.cpp)
target_compile_features(shared_cpp PRIVATE cxx_std_17)
target_link_libraries(shared_cpp PRIVATE geomexp::geomexp)

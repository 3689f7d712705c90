# Builds inside weir's own project, or alone against an installed weir:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(weir_examples LANGUAGES CXX)

if(NOT TARGET weir::weir)
  find_package(weir REQUIRED)
endif()

add_custom_target(library_examples)
foreach(name print_records copy_topic validator standardizer upper_and_lower sudden_drop sql_function)
  add_executable(${name} ${name}.cpp)
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_link_libraries(${name} PRIVATE weir::weir)
  add_dependencies(library_examples ${name})
endforeach()

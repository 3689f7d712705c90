# Workloads as a user of the library would write them.
foreach(name filter window)
  add_executable(${name}_program ${name}.cpp)
  target_link_libraries(${name}_program PRIVATE weir::weir)
  add_dependencies(bench_programs ${name}_program)
endforeach()

add_executable(measure measure.cpp)
add_custom_target(bench_programs DEPENDS measure)

# The baselines share no code with weir, and are optimised at least as hard.
foreach(workload validate filter)
  add_executable(${workload}_baseline ${workload}.cpp)
  target_link_libraries(${workload}_baseline PRIVATE simdjson::simdjson)
  target_compile_options(${workload}_baseline PRIVATE -O3)
  add_dependencies(bench_programs ${workload}_baseline)
endforeach()

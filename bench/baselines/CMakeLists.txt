add_executable(measure measure.cpp)
add_custom_target(bench_programs DEPENDS measure)

# The baselines share no code with weir, and are optimised at least as hard.
foreach(name validate filter filter_unchecked split standardize window join rises drop)
  add_executable(${name}_baseline ${name}.cpp)
  target_link_libraries(${name}_baseline PRIVATE simdjson::simdjson)
  target_compile_options(${name}_baseline PRIVATE -O3)
  add_dependencies(bench_programs ${name}_baseline)
endforeach()

foreach(name copy_loop latency_probe)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE RdKafka::rdkafka Threads::Threads)
  target_compile_options(${name} PRIVATE -O3)
  add_dependencies(bench_programs ${name})
endforeach()

# Workloads as a user of the library would write them.
foreach(name filter window)
  # Text is borrowed, as in SQL, or copied into each struct.
  foreach(text string_view string)
    add_executable(${name}_${text} ${name}.cpp)
    target_compile_definitions(${name}_${text} PRIVATE TEXT=std::${text})
    target_link_libraries(${name}_${text} PRIVATE weir_allocator weir::weir)
    # The benchmark runs a copy of it, with a copy of the library beside it.
    set_target_properties(${name}_${text} PROPERTIES BUILD_RPATH $ORIGIN)
    add_dependencies(bench_programs ${name}_${text})
  endforeach()
endforeach()

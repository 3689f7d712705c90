foreach(name embedded stateful)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE weir::weir)
endforeach()
target_link_libraries(embedded PRIVATE Threads::Threads)

# What pytest runs.
add_custom_target(tested_programs DEPENDS weir library_examples embedded stateful)

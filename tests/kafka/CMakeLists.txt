add_executable(stateful stateful.cpp)
target_link_libraries(stateful PRIVATE weir::weir)

# What pytest runs.
add_custom_target(tested_programs DEPENDS weir library_examples stateful)

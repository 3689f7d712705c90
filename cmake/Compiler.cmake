set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${WEIR_WERROR})

# No -march: the binary is portable, and simdjson picks its vector instructions at run time.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# The same objects make the program and the shared library. These are flags and not target properties, since
# CMake would give a program -fPIE, and it could then not use the precompiled header.
string(APPEND CMAKE_CXX_FLAGS_RELEASE
       " -fPIC -fvisibility=hidden -fvisibility-inlines-hidden -fno-semantic-interposition")
# A record crosses five libraries on its way through a task.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
# By default GCC stops inlining once the whole program has grown by 40%. Code that runs once uses that up, and
# a record is then left to call even string_view::substr.
string(APPEND CMAKE_CXX_FLAGS_RELEASE " --param=inline-unit-growth=200 --param=max-inline-insns-auto=30")
set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1 -D_GLIBCXX_ASSERTIONS")

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
                    -Wold-style-cast -Wimplicit-fallthrough -Wno-missing-field-initializers)

# Lets ccache see which precompiled header a source uses.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)

# Each shared library that is loaded adds to every start.
add_link_options(LINKER:--as-needed)

# GCC clears a struct of a hundred bytes with `rep stos`, which takes longer to start than plain stores take
# to finish, and a record meets several. With link-time optimisation, code is generated when linking.
add_link_options($<$<CONFIG:Release>:-mmemset-strategy=vector_loop:256:noalign$<COMMA>libcall:-1:noalign>)

if(WEIR_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

if(WEIR_FUZZ)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link)
endif()

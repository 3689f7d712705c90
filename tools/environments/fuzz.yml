# Clang and libFuzzer. Only `./dev fuzz` installs them, into .tools/fuzz.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22=22.1
  - compiler-rt=22.1 # libFuzzer and the sanitizers
  - llvm-tools=22.1 # llvm-symbolizer, which names the functions in a report

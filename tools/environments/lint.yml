# The linters. ./dev installs them into .tools/lint.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang-22=22.1 # the built-in headers that clang-tidy needs, and its preprocessor
  - shellcheck=0.11
  - python=3.13
  - ruff=0.16
  - mypy=1.20
  # For the console's page.
  - biome=2
  - typescript=5

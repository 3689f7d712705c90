# What `./dev install` and `./dev package` run on. They install it into .tools/package.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - patchelf=0.19

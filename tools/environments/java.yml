# Installed into .tools/java only when PATH lacks Maven or a JDK of version 17 or later.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openjdk=21
  - maven=3.9

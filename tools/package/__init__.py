"""Makes the installed tree, and a tarball and a .deb of it."""

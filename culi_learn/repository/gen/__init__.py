"""`culi gen`: facts from git, and the instructions and cards that they bear out."""

"""The cards in a repository's `.culi/`, which are read as they are and never copied."""

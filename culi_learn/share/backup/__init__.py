"""All that was learned in one file, and merging such a file into a home."""

"""What is learned from a git repository itself."""

"""What may be read and sent, and how it is erased."""

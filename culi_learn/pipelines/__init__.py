"""Work that turns stored material into cards."""

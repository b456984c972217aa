"""Words, stems and stance, and the word lists."""

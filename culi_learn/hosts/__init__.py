"""Each agent's transcripts and files. Nothing above this package knows which agent wrote one."""

"""The main job: transcripts to windows, and windows to cards."""

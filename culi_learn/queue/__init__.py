"""The inbox, the spool, the worker's lock and the transcript cursors."""

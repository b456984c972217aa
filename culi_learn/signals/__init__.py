"""Events to windows, with no model and no I/O."""

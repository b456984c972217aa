"""The home, config, processes, shell lines, paths and git: all that differs between systems."""

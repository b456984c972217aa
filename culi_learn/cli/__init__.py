"""The `culi` command: thin typer commands, and all printing."""

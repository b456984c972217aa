"""Skills, commands and subagents, drafted from groups of related cards."""

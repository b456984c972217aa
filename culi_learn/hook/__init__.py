"""What runs inside the agent's session: a moment in, a reply out. Standard library only."""

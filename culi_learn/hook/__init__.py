"""What runs inside the agent's session. Standard library only."""

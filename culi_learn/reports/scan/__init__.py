"""The free report on past sessions. It writes nothing and calls nothing."""

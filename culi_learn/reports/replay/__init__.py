"""Past sessions as actions, and what checks make of them."""

"""One module per way of reaching a model, imported only when chosen."""

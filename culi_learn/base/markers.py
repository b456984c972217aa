"""Text that culi-learn itself puts into sessions, so that the readers can leave it out."""

# Opens every request to a model. A client that keeps a transcript of our call keeps this too.
REQUEST_OPENER = "culi-learn request."

# Wraps the cards that hooks deliver.
CARDS_TAG = "culi-cards"

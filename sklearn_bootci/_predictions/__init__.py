"""The store of predictions, and the score distributions that come from it."""

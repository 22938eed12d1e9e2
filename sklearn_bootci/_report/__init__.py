"""Tables, sentences, plots, pages and JSON."""

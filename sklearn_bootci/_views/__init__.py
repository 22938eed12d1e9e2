"""Layer 4: tables, sentences, plots and pages made from a record."""

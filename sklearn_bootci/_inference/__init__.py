"""From score distributions to standard errors, intervals and differences."""

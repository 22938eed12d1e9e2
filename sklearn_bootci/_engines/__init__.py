"""Layer 3: run the draws, by refitting or by rescoring fixed predictions."""

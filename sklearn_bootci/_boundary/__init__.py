"""Layer 2: everything that touches estimators, scorers and the containers of users."""

"""What each metric reads and means, and the one routine that scores under draws."""

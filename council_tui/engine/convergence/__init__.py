"""Whether debaters agree: finding their positions, comparing them, and grouping them into camps."""

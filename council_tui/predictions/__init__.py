"""The prediction log, and Brier scoring."""

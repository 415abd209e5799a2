"""Saved conversations in the app: finding one, and taking it up again."""

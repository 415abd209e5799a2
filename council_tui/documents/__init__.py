"""Attached files and URLs: reading them, choosing pages and checking quotations."""

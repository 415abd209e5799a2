"""The main screen, and the dialogs that belong to no one feature."""

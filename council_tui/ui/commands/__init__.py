"""What the actions do. Each function takes the app and the text that followed its slash command."""

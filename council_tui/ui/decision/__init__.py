"""Decision on screen: the form before a run, the cards, the banner and the domain editor."""

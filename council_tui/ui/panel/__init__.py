"""Panel on screen: its scoreboard, and what may follow a run."""

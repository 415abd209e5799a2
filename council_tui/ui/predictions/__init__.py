"""The Brier view: predictions to resolve, and how well each forecaster has done."""

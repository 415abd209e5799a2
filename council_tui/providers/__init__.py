"""One module for each way to reach a model, over one shared HTTP layer."""

"""A model run on this machine with nothing else installed: a Hugging Face id or a local folder."""

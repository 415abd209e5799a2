"""Getting models and keeping them ready: the first start, the models screen, downloads and preloading."""

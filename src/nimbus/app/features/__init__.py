"""One module for each feature. Its `install(app)` adds tools, hooks, services and workers."""

"""A module for each toolkit, with its `TITLE` and its `JOBS`."""

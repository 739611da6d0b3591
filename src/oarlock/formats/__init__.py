"""Paddle's files, read into and written from arrays and graphs."""

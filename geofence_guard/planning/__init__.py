"""Finds a way to a goal round fences and obstacles."""

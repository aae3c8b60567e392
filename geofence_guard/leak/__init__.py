"""Tells a real leak from electrical noise."""

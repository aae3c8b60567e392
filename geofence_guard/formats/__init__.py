"""Fence, mission, parameter, terrain and log files."""

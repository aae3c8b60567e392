"""The built-in vehicle, and scenarios flown on it."""

"""Flight logs, each read into the same `FlightLog`."""

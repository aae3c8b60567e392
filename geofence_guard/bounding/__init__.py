"""Changes a setpoint as little as it takes to stay inside the fence."""

"""What every decision reasons about: frames, zones, terrain, obstacles and the vehicle."""

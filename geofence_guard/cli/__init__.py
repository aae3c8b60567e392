"""The geofence-guard command."""

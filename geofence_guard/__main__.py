from geofence_guard.cli.main import main

main(prog_name="geofence-guard")

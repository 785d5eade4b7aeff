"""aerotrack as a MAVLink tracking camera. It never sends a flight command."""

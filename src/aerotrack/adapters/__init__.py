"""aerotrack behind the interfaces of other packages. Each module imports only its own."""

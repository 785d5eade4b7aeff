"""Three defences against taking something else for the target. Each goes by where things are, not how they look."""

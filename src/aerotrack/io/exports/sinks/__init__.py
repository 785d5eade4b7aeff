"""A module for each format. A sink takes steps in order, and writes them."""

"""MUSTer, with its memory of key points."""

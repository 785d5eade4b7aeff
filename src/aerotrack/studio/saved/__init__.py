"""The work on disk: its file, how it knows its source, and the conversion of the first format."""

"""Each network's layers, as its authors laid them out."""

"""Hand-crafted features: gradients and colours."""

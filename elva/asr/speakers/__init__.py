"""Who speaks when, by voice alone. No voice print is ever stored."""

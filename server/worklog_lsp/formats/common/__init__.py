"""What every format is built from."""

"""Stopping the code of a recorded failure when it comes back."""

"""What happens in a recording, and when."""

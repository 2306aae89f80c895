"""What a layout makes of a file."""

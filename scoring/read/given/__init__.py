"""What the user gives: a file, and the options and lists that say how to read it."""

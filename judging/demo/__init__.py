"""The demo study, in which everything is simulated: pictures, owners, tags and grades."""

"""The only code that uses the network. Commands call it; no page or upload does."""

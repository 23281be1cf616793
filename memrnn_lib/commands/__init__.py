"""One function for each ``memrnn`` command. Each takes the parsed arguments."""

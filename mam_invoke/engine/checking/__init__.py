"""Running the gates, before the first turn and in each round."""

"""English has the most wording, so it is split by what the words do."""

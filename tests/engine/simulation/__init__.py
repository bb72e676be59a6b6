"""The real engine and journal, with files, checks and agents that live in memory."""

"""What agents are asked, and how their replies are read."""

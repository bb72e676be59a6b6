"""The agents in tmux: who they are, what they are doing, and how to type to them safely."""

"""How a turn reaches an agent: headless, or in tmux."""

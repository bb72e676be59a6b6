"""What the tests share: a repo, a private tmux server, and agents that follow a script."""

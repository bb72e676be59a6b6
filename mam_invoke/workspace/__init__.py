"""The user's project: its root, its git snapshots, its checks and its commits."""

"""What a tree must pass before it is reviewed. `gate.py` has the interface."""

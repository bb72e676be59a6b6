"""The loop on a throwaway repo, with scripted agents."""

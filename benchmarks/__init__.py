"""What the loop itself costs. `python -m benchmarks` runs it; docs/performance.md explains it."""

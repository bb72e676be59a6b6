"""One module for each group of targets. Each has `measure(bench)`, which gives table rows."""

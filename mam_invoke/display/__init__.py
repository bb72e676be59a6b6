"""What people see. All of it reads a run's state; none of it changes a run."""

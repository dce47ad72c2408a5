"""What `run.py` does before the course is installed. It is no part of the wheel."""

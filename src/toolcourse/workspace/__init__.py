"""The learner's own copy of the course: its files, and the JupyterLab that opens them."""

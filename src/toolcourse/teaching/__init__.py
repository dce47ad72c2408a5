"""For instructors: hand-outs, and the way from an LMS download to a gradebook."""

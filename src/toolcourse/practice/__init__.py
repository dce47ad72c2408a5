"""The practice model: a fake provider that reads the request and matches words."""

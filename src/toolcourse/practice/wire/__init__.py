"""One module for each provider's format. Each turns JSON into a `Request`, and an `Answer` into JSON."""

"""Tools for the course's authors: storing outputs, and making exercises/ from solutions/."""

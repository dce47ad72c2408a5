"""Spoke & Saddle, the course's online bicycle shop: a SQLite database and an HTTP service."""

from toolcourse.shop.database import connect, database_path, query, reset
from toolcourse.shop.service import Service, start_service

__all__ = ["Service", "connect", "database_path", "query", "reset", "start_service"]

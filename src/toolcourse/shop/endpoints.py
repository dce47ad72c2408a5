"""What the shop's HTTP service answers when it is working."""

from http import HTTPStatus
from typing import Any

KEY = "demo-7f3a9c41"  # opens this toy service and nothing else

Answer = tuple[HTTPStatus, Any]

TIPS = [
    ("tyres", "Check your tyre pressure once a week."),
    ("chain", "Wipe the chain dry after a wet ride."),
    ("brakes", "Replace brake pads before the grooves wear away."),
    ("locks", "Lock the frame, not just the wheel."),
    ("lights", "Charge your lights when you charge your phone."),
]

# Degrees Celsius, conditions, wind in km/h.
WEATHER = {
    "Amsterdam": (13.0, "drizzle", 26),
    "Berlin": (16.0, "cloudy", 12),
    "Copenhagen": (11.0, "windy", 38),
    "Dublin": (12.0, "showers", 24),
    "Lisbon": (23.0, "sunny", 9),
    "Madrid": (27.0, "clear", 6),
    "Oslo": (4.0, "sleet", 18),
    "Paris": (18.0, "overcast", 10),
    "Tromso": (-3.0, "snow", 21),
    "Utrecht": (14.0, "light rain", 20),
}

# State, and the city of the last scan.
PARCELS = {
    "PX-7001": ("in transit", "Amsterdam"),
    "PX-7002": ("delivered", "Utrecht"),
    "PX-7003": ("delivered", "Lisbon"),
    "PX-7004": ("out for delivery", "Madrid"),
    "PX-7005": ("delivered", "Oslo"),
    "PX-7006": ("delivered", "Dublin"),
    "PX-7007": ("held at depot", "Paris"),
    "PX-7008": ("delivered", "Madrid"),
}


def failure(status: HTTPStatus, message: str = "") -> Answer:
    return status, {"error": {"code": status.value, "message": message or status.phrase}}


def tip(number: int) -> Answer:
    topic, text = TIPS[number]
    return HTTPStatus.OK, {"tip": {"id": number + 1, "topic": topic, "text": text}, "total": len(TIPS)}


def parcel(parcel_id: str) -> Answer:
    if parcel_id not in PARCELS:
        return failure(HTTPStatus.NOT_FOUND, "No such parcel")
    state, city = PARCELS[parcel_id]
    return HTTPStatus.OK, {"id": parcel_id, "state": state, "last_scan": {"city": city}}


def weather(city: str, key: str) -> Answer:
    if key != KEY:
        return failure(HTTPStatus.UNAUTHORIZED, "Missing or wrong API key")
    city = city.strip().title()
    if city not in WEATHER:
        return failure(HTTPStatus.NOT_FOUND, "No such city")
    celsius, conditions, wind = WEATHER[city]
    return HTTPStatus.OK, {
        "location": {"city": city, "station": f"{city[:3].upper()}-01"},
        "current": {"temp_c": celsius, "conditions": conditions, "wind_kph": wind},
        "hourly": [{"hour": hour, "temp_c": celsius - abs(hour - 14) / 2} for hour in range(24)],
        "meta": {"units": "metric", "api_version": 2},
    }

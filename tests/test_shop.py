import os
import subprocess
import sys

import pytest
import requests

from toolcourse import course, shop
from toolcourse.errors import CourseError


@pytest.fixture
def service():
    return shop.start_service()


def get(service, path, timeout=10, **options):
    return requests.get(service.url + path, timeout=timeout, **options)


def test_changes_last_until_a_reset():
    shop.query("UPDATE products SET stock = 1 WHERE name = ?", ["Rider's Gloves"])
    assert shop.connect().execute("SELECT * FROM products WHERE sku = 'P-12'").fetchone()["stock"] == 1
    shop.reset()
    assert shop.query("SELECT stock FROM products WHERE sku = 'P-12'") == [{"stock": 18}]


def test_nbval_leaves_no_copy_of_the_shop_behind(tmp_path):
    command = [sys.executable, "-m", "pytest", "--nbval", course.notebook_path("solutions", "00_start_here")]
    subprocess.run(command, cwd=course.ROOT, env=os.environ | {"TMPDIR": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("shop.db"))


def test_an_open_transaction_gets_a_message_instead_of_a_hang():
    db = shop.connect()
    db.execute("BEGIN IMMEDIATE")
    with pytest.raises(CourseError, match="never committed"):
        shop.reset()
    db.rollback()


def test_every_parcel_of_an_order_can_be_tracked_with_no_key(service):
    for order in shop.query("SELECT * FROM orders WHERE parcel_id IS NOT NULL"):
        state = get(service, f"/parcels/{order['parcel_id']}").json()["state"]
        assert (state == "delivered") == (order["status"] == "delivered")


def test_the_weather_needs_the_key(service):
    assert get(service, "/weather?city=Oslo").status_code == 401
    assert get(service, f"/weather?city=oslo&key={service.key}").json()["current"]["temp_c"] == 4
    assert get(service, "/weather?city=Atlantis", headers={"X-API-Key": service.key}).status_code == 404


@pytest.mark.parametrize("status", [401, 404, 429, 500])
def test_it_fails_as_often_as_it_is_told_to(service, status):
    with service.failing(status, times=2):
        assert [get(service, "/tips/random").status_code for _ in range(3)] == [status, status, 200]


def test_it_can_be_slow_down_or_of_the_wrong_shape(service):
    with service.failing("slow"), pytest.raises(requests.Timeout):
        get(service, "/tips/random", timeout=0.3)
    with service.failing("down"), pytest.raises(requests.ConnectionError):
        get(service, "/tips/random")
    with service.failing("wrong shape"):
        response = get(service, "/tips/random")
    assert response.ok and "tip" not in response.json()
    assert "tip" in get(service, "/tips/random").json()


def test_a_proxy_is_not_asked_for_loopback(monkeypatch):
    proxy = shop.Service()
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "intranet.example")
    assert get(shop.start_service(), "/tips/random").ok
    assert proxy.requests == []

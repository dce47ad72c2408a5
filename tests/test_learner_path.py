"""A learner's first sitting, in real JupyterLab and a real browser."""

import json
import shutil
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2
import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright
from running_lab import running_lab

from toolcourse import course
from toolcourse.checks import store

BROWSER = next(filter(None, map(shutil.which, ["chromium", "google-chrome", "chromium-browser"])), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Chromium still calls its maker, so leave it no way off this machine.
QUIET += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PATIENCE = 90_000


@pytest.fixture
def address(tmp_path):
    """The course, started by someone whose own Jupyter has no token and a broken `python3` kernel."""
    kernel = tmp_path / "jupyter" / "kernels" / "python3" / "kernel.json"
    kernel.parent.mkdir(parents=True)
    kernel.write_text(json.dumps({"argv": ["no-such-python"], "display_name": "Other", "language": "python"}))
    (tmp_path / "jupyter" / "jupyter_server_config.json").write_text('{"IdentityProvider": {"token": ""}}')
    toolcourse = [sys.executable, "-m", "toolcourse"]
    with running_lab(toolcourse, tmp_path, JUPYTER_PATH=str(tmp_path / "jupyter")) as address:
        yield address


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=QUIET)
        page = browser.new_page(viewport={"width": 1300, "height": 2400})
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        yield page
        browser.close()


def newest(page):
    """The notebook opened last."""
    return page.locator(".jp-NotebookPanel").last


def choose(page, menu, item):
    page.locator(".lm-MenuBar-itemLabel").get_by_text(menu, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def wait_for_kernel(page):
    # The notebook's own indicator also says "idle" before there is a kernel. The status bar does not.
    expect(newest(page).locator(".jp-Toolbar-kernelName")).to_contain_text("Python")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")


@contextmanager
def kernel_held_back(page):
    """A slow machine: the next notebook gets its kernel only after this block."""
    held, holding = [], True

    def gate(route):
        if holding and route.request.method == "POST":
            held.append(route)
        else:
            route.continue_()

    page.route("**/api/sessions?*", gate)
    yield
    holding = False
    for route in held:
        route.continue_()


def run_all(page):
    wait_for_kernel(page)
    choose(page, "Run", "Run All Cells")


def rewrite(page, old_text, new_source):
    newest(page).locator(".jp-CodeCell .cm-content", has_text=old_text).first.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(new_source)


def output(page, text):
    return newest(page).locator(".jp-OutputArea-output", has_text=text).first


def open_file(page, name):
    page.locator(".jp-DirListing-itemText").get_by_text(name, exact=True).dblclick()


@pytest.mark.skipif(not BROWSER, reason="no browser: install Chromium to test the learner's path")
def test_open_run_fail_hint_pass_and_see_progress(address, page, tmp_path):
    lesson, workspace, hosts = course.lessons()[0], tmp_path / "workspace", set()
    server = urlsplit(address).netloc
    assert server.startswith("127.0.0.1:")
    assert httpx2.get(f"http://{server}/api/contents", trust_env=False).status_code == 403
    page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))

    page.goto(address)
    expect(page.locator(".jp-OutputArea-output.jp-mod-trusted.jp-RenderedHTML").first).to_be_attached()
    wait_for_kernel(page)
    choose(page, "Edit", "Clear Outputs of All Cells")
    run_all(page)
    cells = nbformat.read(course.notebook_path("notebooks", lesson), 4).cells
    last_prompt = f"[{sum(cell.cell_type == 'code' for cell in cells)}]:"
    expect(page.locator(".jp-InputPrompt", has_text=last_prompt)).to_be_attached()

    with kernel_held_back(page):  # JupyterLab drops a cell that is run this early, and must say so
        page.locator(f'a[href*="exercises/{lesson}"]').last.click()
        expect(newest(page)).to_contain_text('check("first-tool"')
        choose(page, "Run", "Run All Cells")
        expect(page.locator(".Toastify__toast")).to_contain_text("still initializing")
        page.locator(".Toastify__toast .jp-Notification-Toast-Close").click()

    run_all(page)
    expect(output(page, "Not yet: first-tool")).to_be_visible()
    expect(output(page, "Solved 0 of")).to_be_visible()
    rewrite(page, '# hint("first-tool")', 'hint("first-tool")')
    page.keyboard.press("Shift+Enter")
    expect(output(page, "Hint 1 of")).to_be_visible()

    solution = nbformat.read(course.notebook_path("solutions", lesson), 4)
    answer = next(cell for cell in solution.cells if "starter" in cell.metadata.get("toolcourse", {}))
    rewrite(page, "@tool", answer.source)
    run_all(page)
    expect(output(page, "Passed: first-tool")).to_be_visible()
    expect(output(page, "Solved 1 of")).to_be_visible()
    assert store.solved(workspace) == {"first-tool"}

    page.locator(".jp-BreadCrumbs-home").click()
    open_file(page, ".env")
    expect(page.locator(".jp-FileEditor:visible")).to_contain_text("TOOLCOURSE_MODEL")
    open_file(page, "docs")
    open_file(page, "setup.md")
    expect(page.locator(".jp-MarkdownViewer:visible h1")).to_be_visible()

    expect(page.locator(".jp-Dialog, .Toastify__toast")).to_have_count(0)
    assert hosts <= {server, ""}

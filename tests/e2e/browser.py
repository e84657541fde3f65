"""An annotator's browser."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
expect.set_options(timeout=60_000)


@contextmanager
def logged_in(login):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(
            base_url=login["ARGUENDO_LABEL_STUDIO_URL"], viewport={"width": 1440, "height": 900}
        )
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        page.goto("/user/login/")
        page.fill("#email", login["EMAIL"])
        page.fill("#password", login["PASSWORD"])
        page.click("button[type=submit]")
        yield page
        browser.close()


def open_stream(page, project):
    """Returns the task that the stream served. Only the button follows the project's sampling."""
    page.goto(f"/projects/{project}/data")
    with page.expect_response(lambda response: "next_task" in response.url) as served:
        page.get_by_text("Label All Tasks").click()
    page.wait_for_selector(".lsf-htx-richtext:visible")
    return served.value.json()


def ticked(page, *choices):
    """Which of these choices the editor shows as chosen."""
    chosen = page.locator(", ".join(f"input[name='{choice}']:checked" for choice in choices))
    expect(chosen).to_have_count(1)
    return chosen.get_attribute("name")


def tick(page, choice):
    page.locator("label", has=page.locator(f"input[name='{choice}']")).click()


def submit(page):
    with page.expect_response(
        lambda response: "/annotations" in response.url and response.request.method == "POST"
    ) as saved:
        page.keyboard.press("Control+Enter")
    assert saved.value.ok

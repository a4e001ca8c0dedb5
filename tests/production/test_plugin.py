"""The web app inside a real Airflow."""

from playwright.sync_api import expect

from sites import village
from threshr import Crawl


def test_the_app_is_in_airflows_navigation_behind_its_login(airflow, serve, page):
    site = serve(village(12))
    Crawl.create(airflow.home / "shown", [site.url()], settings={"fetch.delay": 0}).run()
    app = f"{airflow.url}/threshr"

    for path in ("/", "/crawls/shown/?q=barn", "/crawls/shown/overview", "/crawls/shown/api/search?q=barn"):
        assert page.goto(app + path).status == 401
        assert site.host not in page.content()
    assert page.request.post(f"{app}/crawls/shown/mark", headers={"Origin": airflow.url}).status == 401

    airflow.log_in(page)
    page.get_by_role("link", name="Crawls").click()
    frame = page.frame_locator("iframe")
    frame.get_by_label("Search shown").fill("p7")
    frame.get_by_label("Search shown").press("Enter")
    frame.get_by_role("link", name="Inspect").first.click()
    expect(frame.locator(".run.dropped").last).to_contain_text("Ring the parish office", timeout=120_000)
    expect(frame.locator(".run").first).to_have_css("display", "grid", timeout=120_000)
    frame.get_by_role("link", name="Overview").click()
    frame.get_by_role("link", name=site.host, exact=True).wait_for()

    assert airflow.session.get(f"{app}/crawls/shown/api/search?q=barn").json()["hits"]
    assert airflow.session.get(f"{app}/crawls/.airflow/overview").status_code == 404
    refused = airflow.session.post(f"{app}/crawls/shown/retrain", headers={"Origin": airflow.url})
    assert "has no topical focus" in refused.text  # which only a user who may write gets as far as

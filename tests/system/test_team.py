"""A team at work: in a browser, and many at once."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect
from support.browsing import ask_on, client_of, served
from support.documents import write_note
from support.helpers import PROGRAM
from support.processes import running
from support.team import PASSWORD, bearer, sign_in
from support.tls import tls_proxy

from faultbook import AuditFilter, Grants, Library, audit_trail, users
from faultbook.up import app_for

END_PLAY = "What was the end play of the shaft?"


def test_people_sign_in_ask_flag_review_and_sign_out(page, team_home, folder):
    def click(name, within=page):
        with page.expect_event("load"):
            within.get_by_role("button", name=name, exact=True).click()

    with served(team_home, lambda library: app_for(library, [str(folder)])) as address:
        sign_in(page, address, "ann", "not her password")
        expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
        sign_in(page, address, "ann")
        ask_on(page, END_PLAY)
        expect(page.locator(".value")).to_have_text("0.42 mm")
        page.get_by_text("This is wrong").click()
        page.get_by_label("The right value").fill("0.45 mm")
        page.keyboard.press("Enter")
        page.get_by_text("A reviewer will look at it").wait_for()
        page.goto(f"{address}/cases/review?case=FA-2101")
        assert page.get_by_role("button", name="Approve the record").count() == 0
        click("Sign out")
        page.go_back()
        expect(page.get_by_role("heading")).to_have_text("Sign in")

        sign_in(page, f"{address}/cases/feedback", "rex")
        expect(page.get_by_label("Right value")).to_have_value("0.45 mm")
        click("Accept")
        expect(page.get_by_role("article")).to_contain_text("accepted by rex")
        page.goto(f"{address}/cases/review?case=FA-2101")
        click("Approve the record")
        expect(page.locator("[data-review-state]")).to_contain_text("approved by rex")
        page.get_by_role("link", name="rex").click()
        page.get_by_label("What the token is for").fill("A script")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("fb_")
        click("Sign out")

        sign_in(page, f"{address}/admin/users", "ada")
        form = page.get_by_role("form", name="Add a person")
        form.get_by_label("Name").fill("new")
        form.get_by_label("Password").fill(PASSWORD)
        form.get_by_label("Acme").check()
        click("Add")
        page.get_by_text("sees Acme: 2 documents").nth(2).wait_for()
        page.get_by_role("link", name="Audit trail").click()
        page.get_by_label("Who").fill("ann")
        click("Show")
        deeds = page.locator("td:nth-child(3)").all_inner_texts()
        assert deeds == ["signed out", "viewed", "flagged", "asked", "signed in", "refused"]


def test_the_page_works_behind_a_tls_proxy(browser, team_home, folder, tmp_path):
    with (
        served(team_home, lambda library: app_for(library, [str(folder)]), trusted_proxies=["127.0.0.1"]) as upstream,
        tls_proxy(upstream, tmp_path) as address,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        page = context.new_page()
        sign_in(page, f"{address}/library", "rex")
        assert (page.url, {cookie["secure"] for cookie in context.cookies()}) == (f"{address}/library", {True})
        page.locator("input[type=file]").set_input_files(write_note(tmp_path / "new.txt", "KX-1", "It broke."))
        expect(page.get_by_label("On their way")).to_contain_text("new.txt waiting")
        page.goto(f"{address}/library/")
        assert page.url == f"{address}/library"
        page.goto(address)
        ask_on(page, END_PLAY)
        expect(page.locator(".value")).to_have_text("0.42 mm")


def test_twenty_ask_and_five_correct_during_an_ingest_and_nothing_is_lost(team_home, folder):
    for number in range(2):
        write_note(folder / f"{number}.txt", f"KX-100{number}", f"The crack was 1{number} mm long.")
    names = [f"user{number}" for number in range(25)]
    for number, name in enumerate(names):
        users.add_user(name, team_home, role="reviewer", grants=Grants(clients=("Acme", f"Other {number % 3}")))

    def work(name):
        done = []
        with client_of(address, headers=bearer(name, team_home)) as client:
            while not done or ingest.poll() is None:
                if name in names[:20]:
                    response = client.post("/api/ask", json={"question": END_PLAY})
                    assert response.json().get("value") == "0.42 mm", response.text
                else:
                    change = {
                        "doc": "leeds-shaft",
                        "field": "recommendation",
                        "value": f"{name} {len(done)}",
                        "add": True,
                    }
                    response = client.post("/api/corrections", json=change)
                    assert response.status_code == 201, response.text
                done.append(response.json()["value"])
        return done

    command = [PROGRAM, "ingest", folder, "--client", "Acme", "--home", team_home]
    eager = {"FAULTBOOK_COMMIT_SECONDS": 0, "FAULTBOOK_WORKERS": 1}
    with (
        served(team_home, lambda library: app_for(library, [])) as address,
        running(*command, options={"stdout": subprocess.DEVNULL}, **eager) as ingest,
        ThreadPoolExecutor(25) as pool,
    ):
        results = list(pool.map(work, names))
    with Library(team_home) as library:
        saved = [row.value for row in library.corrections("leeds-shaft") if row.in_use]
        assert sorted(saved) == sorted(value for done in results[20:] for value in done)
        assert (ingest.returncode, len(library.opened_for("ann").documents())) == (0, 4)
    assert len(audit_trail(team_home, AuditFilter(action="asked"))) == sum(map(len, results[:20]))

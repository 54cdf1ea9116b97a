"""Accounts, tokens, signing in, the audit trail and feedback."""

import re
import shutil
import sqlite3
from contextlib import closing
from datetime import date

import pytest
from support.browsing import client_of, served
from support.helpers import invoke, json_lines
from support.team import PASSWORD, bearer

from faultbook import AuditFilter, Change, Grants, Library, audit_trail, correct, undo, users
from faultbook.up import app_for

END_PLAY = "What was the end play of the shaft?"
PRESSURE = "What was the hydraulic pressure?"
TOKEN = "a long enough secret"


@pytest.fixture
def address(team_home, folder):
    with served(team_home, lambda library: app_for(library, [str(folder)])) as address:
        yield address


def form_token(client, path="/sign-in"):
    return re.search(r'name="csrf-token" content="([^"]*)', client.get(path).text)[1]


def sign_in(client, name, password=PASSWORD, **fields):
    return client.post("/sign-in", data={"name": name, "password": password, "csrftoken": form_token(client), **fields})


def test_accounts_are_on_from_the_first_and_off_only_when_told(lab_home, tmp_path):
    home = shutil.copytree(lab_home, tmp_path / "home")
    with served(home) as address, client_of(address) as client:
        assert client.get("/api/documents").status_code == 200
        assert (client.cookies, audit_trail(home)) == ({}, [])
        assert "10 to" in invoke("users", "add", "ann", home=home, typed="short\n").stderr
        added = invoke("users", "add", "Ann", "--no-client", "--json", home=home, typed=f"{PASSWORD}\r\n")
        assert [(line["role"], line["documents"]) for line in json_lines(added)] == [("reader", 5)]
        assert invoke("users", "add", "ann", "--sso", home=home).returncode == 2
        assert client.get("/api/documents").status_code == client.get("/openapi.json").status_code == 401
        assert sign_in(client, "ANN").status_code == 303
        assert len(client.get("/api/documents").json()) == 5
        assert invoke("users", "set", "ann", "--client", "CL-9", home=home).returncode == 0
        assert client.get("/api/documents").json() == []
        assert invoke("users", "off", home=home).returncode == 2
        invoke("users", "remove", "ann", home=home)
        assert client.get("/api/documents").status_code == 401
        invoke("users", "off", home=home)
        assert len(client.get("/api/documents").json()) == 5


def test_a_session_ends_at_signing_out_and_its_writes_need_the_pages_token(address, team_home):
    with client_of(address) as client:
        sent_away = client.get("/library?q=a", headers={"Accept": "text/html"})
        assert sent_away.headers["location"] == "/sign-in?next=%2Flibrary%3Fq%3Da"
        response = sign_in(client, "rex", next="//elsewhere.example")
        assert (response.headers["location"], "HttpOnly" in response.headers["set-cookie"]) == ("/", True)
        change = {"doc": "leeds-shaft", "field": "asset", "value": "A mixer", "author": "Somebody else"}
        assert client.post("/api/corrections", json=change).status_code == 403
        headers = {"X-CSRFToken": form_token(client, "/account")}
        assert client.post("/api/corrections", json=change, headers=headers).json()["author"] == "rex"
        copied = dict(client.cookies)
        client.post("/sign-out", headers=headers)
    with client_of(address, cookies=copied) as client:
        assert client.get("/api/me").status_code == 401
    assert PASSWORD.encode() not in (stored := (team_home / "ledger.sqlite").read_bytes())
    assert copied["faultbook_session"].encode() not in stored


def test_wrong_passwords_are_limited_alike_for_a_name_that_exists_and_one_that_does_not(address):
    with client_of(address) as client:
        for name in ("ann", "nobody"):
            assert [sign_in(client, name, "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
        assert (sign_in(client, "ann").status_code, sign_in(client, "rex").status_code) == (429, 303)


def test_a_new_password_or_the_end_of_its_hours_ends_a_session(address, team_home):
    with client_of(address) as client:
        sign_in(client, "ann")
        headers, new = {"X-CSRFToken": form_token(client, "/account")}, "quite another one"
        assert client.post("/api/password", json={"old": "wrong", "new": new}, headers=headers).status_code == 401
        assert client.post("/api/password", json={"old": PASSWORD, "new": new}, headers=headers).status_code == 204
        assert client.get("/api/me").status_code == 401
    with served(team_home, session_hours=1e-9) as brief, client_of(brief) as client:
        assert (sign_in(client, "ann", new).status_code, client.get("/api/me").status_code) == (303, 401)


def test_a_personal_token_works_until_it_is_revoked_and_the_shared_one_goes_on(team_home):
    secret = invoke("users", "token", "ann", "--new", "script", home=team_home).stdout.strip()
    with served(team_home, token=TOKEN) as address, client_of(address) as client:
        assert client.get("/api/me", headers={"Authorization": f"Bearer {secret}"}).json()["name"] == "ann"
        [listed] = json_lines(invoke("users", "token", "ann", "--json", home=team_home))
        assert client.delete(f"/api/tokens/{listed['number']}", headers=bearer("rex", team_home)).status_code == 400
        invoke("users", "token", "ann", "--revoke", listed["number"], home=team_home)
        assert client.get("/api/me", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
        assert len(client.get("/api/documents", auth=("", TOKEN)).json()) == 8
        assert client.get("/api/users", auth=("", TOKEN)).status_code == 403


@pytest.mark.parametrize(("proxy", "statuses"), [("127.0.0.1", [200, 403]), ("10.1.0.0/16", [401, 401])])
def test_a_name_in_a_header_counts_only_from_a_trusted_proxy(team_home, proxy, statuses):
    with served(team_home, user_header="X-User", trusted_proxies=[proxy]) as address, client_of(address) as client:
        sent = [{"X-User": name, "X-Forwarded-For": "10.1.0.1"} for name in ("ann", "stranger")]
        assert [client.get("/api/me", headers=headers).status_code for headers in sent] == statuses


def test_an_admin_manages_accounts_but_cannot_lock_themselves_out(address, team_home):
    with client_of(address, headers=bearer("ada", team_home)) as client:
        assert client.post("/api/users", json={"name": "new", "role": "admin"}).json()["grants"]["all_clients"]
        assert client.post("/api/users/new", json={"role": "reader", "clients": [" Acme ", "acme"]}).json()[
            "grants"
        ] == {
            "all_clients": False,
            "clients": ["acme"],
            "no_client": False,
        }
        assert client.post("/api/users/ada", json={"role": "reader"}).status_code == 400
        assert [client.delete(f"/api/users/{name}").status_code for name in ("ada", "new")] == [400, 204]
    assert users.change_user("ada", team_home, role="reader").grants == Grants()


def test_the_trail_says_who_did_what_and_can_be_filtered_and_exported(address, team_home):
    with client_of(address, headers=bearer("rex", team_home)) as client:
        doc_id = client.post("/api/ask", json={"question": f"={END_PLAY}"}).json()["citations"][0]["doc_id"]
        client.get(f"/library/documents/{doc_id}")
        client.get(f"/library/documents/{doc_id}/original")
        client.put("/api/uploads", params={"name": "a.txt"}, content=b"A note.")
        number = client.post("/api/corrections", json={"doc": doc_id, "field": "asset", "value": "Mixer"}).json()[
            "correction"
        ]
        assert client.delete(f"/api/corrections/{number}").json()["undone_by"] == "rex"
        client.post("/api/reviews", json={"case": doc_id})
        assert client.get("/api/audit").status_code == 403
    deeds = ["asked", "viewed", "exported", "uploaded", "corrected", "undid", "approved"]
    assert [entry.action for entry in reversed(audit_trail(team_home, AuditFilter(who="REX")))] == deeds
    assert len(audit_trail(team_home, AuditFilter(text=doc_id, first=date.today(), last=date.today()))) == 6
    assert audit_trail(team_home, AuditFilter(last=date(2020, 1, 1))) == []
    assert "rex: reviewer, who sees Acme" in invoke("audit", "--action", "granted", home=team_home).stdout
    with client_of(address, headers=bearer("ada", team_home)) as client:
        [_, row] = client.get("/admin/audit.csv", params={"action": "asked"}).text.splitlines()
        assert row.endswith(f",rex,asked,'={END_PLAY},{doc_id}")


def test_the_trail_only_grows_until_its_days_are_over(team_home, monkeypatch):
    with closing(sqlite3.connect(team_home / "ledger.sqlite", isolation_level=None)) as ledger:
        for statement in ("DELETE FROM audit", "UPDATE audit SET who = 'x'"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                ledger.execute(statement)
        ledger.execute("INSERT INTO audit VALUES (NULL, date('now', '-40 days'), 'early', 'asked', '', '[]')")
        assert len(audit_trail(team_home, AuditFilter(who="early"))) == 1
        monkeypatch.setenv("FAULTBOOK_AUDIT_DAYS", "30")
        undo(correct(Change(doc="leeds-shaft", field="asset", value="Mixer"), team_home).correction, team_home)
        assert ledger.execute("SELECT count(*) FROM audit WHERE who = 'early'").fetchone() == (0,)


@pytest.mark.slow
def test_an_accepted_report_is_asked_again_behind_its_authors_wall(address, team_home):
    assert "has been accepted yet" in invoke("eval", home=team_home).stderr
    with client_of(address, headers=bearer("ann", team_home)) as client:
        for question in (PRESSURE, "Who paid?"):
            assert client.post("/api/feedback", json={"question": question, "given": "1 mm"}).status_code == 201
        assert client.post("/api/feedback/1", json={"accept": True, "right_value": "1"}).status_code == 403
    with client_of(address, headers=bearer("rex", team_home)) as client:
        assert "right value" in client.post("/api/feedback/1", json={"accept": True}).json()["detail"]
        assert (
            client.post("/api/feedback/1", json={"accept": True, "right_value": "not found"}).json()["judged_by"]
            == "rex"
        )
    invoke("feedback", "--reject", 2, home=team_home)
    invoke("feedback", PRESSURE, "--case", "FA-2102", "--right", "18 MPa", home=team_home)
    assert [line["given"] for line in json_lines(invoke("feedback", "--accept", 3, "--json", home=team_home))] == [
        "180 bar"
    ]
    [evaluation] = json_lines(invoke("eval", "--json", home=team_home))
    scored = [(row["question"], row["status"], row["kind"]) for row in evaluation["questions"]]
    assert scored == [(PRESSURE, "not_found", "unanswerable"), (PRESSURE, "answered", None)]
    with Library(team_home) as library:
        assert (len(library.evaluations()), library.opened_for("rex").evaluations()) == (1, [])

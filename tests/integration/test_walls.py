"""Walls between clients: what one client's people can learn of another's, through every route and front door."""

import asyncio
import io
import re
import shutil
import zipfile
from email.message import EmailMessage

import pymupdf
import pytest
from fastapi.routing import iter_route_contexts
from support.browsing import client_of, served
from support.documents import write_note
from support.team import CASE, CLIENT, FILE, SECRETS, SHARED, WORD, bearer

from faultbook import Change, FaultbookError, Grants, Library, correct, ingest, undo, users
from faultbook.mcp import server_for
from faultbook.up import app_for
from faultbook.web.rules import RULES
from rag_store.errors import NotAllowed
from rag_store.team_records import Person

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("direct")]

QUESTION = "What was the root cause of the cracked bracket, and which pin had the most wear?"
ALL_TABLES = "SELECT table_name FROM duckdb_tables() WHERE database_name = 'faultbook'"


def routes_of(app):
    contexts = [route for route in iter_route_contexts(app.routes) if route.methods and route.path != app.openapi_url]
    return sorted(f"{method} {route.path}" for route in contexts for method in route.methods)


def calls_about(names):
    """What to send to each route, to make it speak of these names. A route that is not here is called bare."""
    doc, case, client = names["doc_id"], names["case"], names["client"]
    asked = [{"question": QUESTION, "explain": True} | limit for limit in ({}, {"case": case}, {"client": client})]
    of_case, of_doc = [{"params": {"case": case}}, {"params": {"case": doc}}], [{}, {"params": {"doc": doc}}]
    compared = {"case": [case, "leeds-shaft"]}
    return {
        "GET /": [{}, {"params": {"q": QUESTION}}, {"params": {"q": "Summarise it.", "doc": doc}}],
        "POST /api/ask": [{"json": body} for body in (*asked, {"question": f"What failed in case {case}?"})],
        "POST /api/ask/steps": [{"json": body} for body in asked[:2]],
        "POST /api/search": [{"json": {"query": "bracket grease steel oil", "limit": 20}}],
        "POST /api/sql": [{"json": {"query": f"FROM {table}"}} for table in ("documents", "cases", "chunks")],
        "POST /api/precedents": [{"json": {"text": "a bracket failed by fatigue"}}, {"json": {"like": case}}],
        "POST /api/compare": [{"json": {"cases": compared["case"]}}],
        "GET /passage": [{"params": {"chunk": names["chunk"]}}],
        "GET /cases": [{"params": {"q": "fatigue"}}, {"params": {"like": case}}],
        "GET /cases/review/passages": [{"params": {"case": case, "q": "cause"}}],
        "GET /failures": [{"params": {"by": by}} for by in ("case", "client", "year")],
        "GET /failures/passages": [{"params": {"mode": "fatigue"}}],
        "GET /library": [{}, {"params": {"q": case}}],
        "POST /api/corrections": [{"json": {"doc": doc, "field": "asset", "value": "A mixer"}}],
        "POST /api/reviews": [{"json": {"case": case}}],
        "POST /api/recommendations/{recommendation_id}": [{"json": {"status": "done"}}],
        "POST /api/feedback": [{"json": {"question": "Why?", "given": "No", "asking": {"case": case}}}],
        "POST /api/feedback/{number}": [{"json": {"accept": False}}],
        "PUT /api/uploads": [
            {"params": {"name": "new.txt"} | where, "content": b"A note."}
            for where in ({"client": client}, {"doc": doc})
        ],
        "POST /api/corrections/{number}/attach": [{"json": {"doc": doc}}],
        "POST /api/removals": [{"json": {"name": doc}}],
        "GET /library/remove": [{"params": {"name": doc}}],
        "GET /api/uploads": [{"params": {"name": "new.txt", "client": client}}],
        **{f"GET {path}": [{"params": compared}] for path in ("/cases/compare", "/cases/comparison.{suffix}")},
        **{
            f"GET {path}": of_case
            for path in ("/cases/timeline", "/cases/brief.{suffix}", "/api/timeline", "/api/brief")
        },
        **{f"GET {path}": [{}, *of_case] for path in ("/cases/review", "/api/recommendations")},
        **{f"GET /api/{name}": of_doc for name in ("documents", "tables", "facts", "corrections")},
    }


def text_of(response):
    content = response.content
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b" ".join(archive.read(name) for name in archive.namelist() if "docProps" not in name)
    elif content.startswith(b"%PDF"):
        content = " ".join(page.get_text() for page in pymupdf.open(stream=content)).encode()
    headers = " ".join(value for name, value in response.headers.items() if name not in ("date", "content-length"))
    return f"{response.status_code} {headers} {content.decode(errors='replace')}"


def responses(client, route, names):
    method, path = route.split(" ")
    path = path.format(**names, suffix="docx", ordinal=1, name="bea", key="unknown")
    return [client.request(method, path, **call) for call in calls_about(names).get(route, [{}])]


def names_of(library, file):
    [chunk, *_], record = library.chunks(file), library.record(file)
    [recommendation, *_] = (row for row in library.recommendations().recommendations if row.doc_id == chunk.doc_id)
    return {
        "doc_id": chunk.doc_id,
        "case": record.case_id,
        "client": record.client_id,
        "chunk": chunk.chunk_id,
        "recommendation_id": recommendation.recommendation_id,
        "number": 1,
    }


def secrets_in(text):
    return [secret for secret in SECRETS if secret.lower() in text.lower()]


def without(names, text):
    """Return a response's text without what only repeats the request, or differs from one call to the next."""
    for value in sorted(map(str, names.values()), key=len, reverse=True):
        text = re.sub(rf"\b{re.escape(value)}\b", "NAME", text, flags=re.IGNORECASE) if len(value) > 2 else text
    return re.sub(r"[\d.]+", "0", text)


@pytest.fixture
def address(team_home, folder):
    with served(team_home, lambda library: app_for(library, [str(folder)])) as address:
        with client_of(address, headers=bearer("bea", team_home)) as client:
            assert client.post("/api/feedback", json={"question": f"Is {WORD} worn?", "given": WORD}).is_success
        yield address


def test_every_route_has_a_rule_and_one_without_serves_nobody(team_home, folder):
    def with_new_route(library):
        app = app_for(library, [str(folder)])
        assert routes_of(app) == sorted(RULES)
        app.get("/api/new")(lambda: "open")
        return app

    with served(team_home, with_new_route) as address, client_of(address, headers=bearer("ada", team_home)) as client:
        assert client.get("/api/new").status_code == 403


@pytest.mark.parametrize("user", ["ann", "rex"])
def test_no_route_tells_of_another_client_and_a_hidden_case_looks_like_none(address, team_home, folder, user):
    with Library(team_home) as library:
        own, hidden = names_of(library, "leeds-shaft"), names_of(library, f"{FILE}-bracket")
        routes = routes_of(app_for(library, [str(folder)]))
    made_up = {name: f"unknown{name.replace('_', '')}" for name in hidden} | {"case": "FA-2107", "number": 77}
    answered = set()
    with client_of(address, headers=bearer(user, team_home)) as client:
        for route in routes:
            if "{number}" not in route:
                for response in responses(client, route, own):
                    assert secrets_in(text_of(response)) == [], route
                    answered |= {route} if response.is_success else set()
            if calls_about(own).get(route) != calls_about(hidden).get(route) or "{" in route:
                of_hidden, of_none = (
                    [without(names, text_of(response)) for response in responses(client, route, names)]
                    for names in (hidden, made_up)
                )
                assert (of_hidden, secrets_in(" ".join(of_hidden))) == (of_none, []), route
    # So the calls above were real ones. The rest need a figure, a drawn page, a session or a form.
    shown = {
        route
        for route in routes
        if RULES[route].role == "reader" and RULES[route].action and not re.search("png|viewer", route)
    }
    assert shown | {"GET /", "POST /api/ask", "POST /api/sql"} <= answered
    assert not {route for route in answered if RULES[route].role == ("reviewer" if user == "ann" else "admin")}


def test_the_same_calls_do_show_the_secrets_to_their_owner(address, team_home):
    with Library(team_home) as library, client_of(address, headers=bearer("bea", team_home)) as client:
        hidden = names_of(library, f"{FILE}-bracket")
        for route in ("GET /library", "GET /cases/brief.{suffix}", "GET /api/feedback", "GET /api/corrections"):
            assert WORD in " ".join(map(text_of, responses(client, route, hidden))), route


def test_behind_a_wall_the_catalog_is_that_of_a_library_with_only_those_files(team_home, tmp_path):
    source = Library(team_home).sql("SELECT path FROM roots").rows[0][0]
    alone = shutil.copytree(source, tmp_path / "alone" / "reports", ignore=shutil.ignore_patterns(CLIENT, f"{FILE}*"))
    ingest([alone], tmp_path / "home")
    with Library(team_home) as whole, Library(tmp_path / "home") as small:
        walled = whole.opened_for("ann")
        tables = [name for (name,) in small.sql(ALL_TABLES).rows]
        assert sorted(walled.sql(ALL_TABLES).rows) == sorted(small.sql(ALL_TABLES).rows)
        for table in tables:
            rows = walled.sql(f"FROM {table}").rows
            assert secrets_in(str(rows)) == [], table
            assert table == "quality" or len(rows) == len(small.sql(f"FROM {table}").rows), table
        assert walled.snapshot().quality() == small.snapshot().quality()
        assert walled.sql("FROM cases ORDER BY ALL") == small.sql("FROM cases ORDER BY ALL")
        assert walled.ask("How often must the grease be changed?").citations[0].file == "Acme/grease.md"
        assert walled.sql("SELECT DISTINCT path FROM duckdb_databases()").rows == [(None,)]
        with pytest.raises(FaultbookError, match="does not exist"):
            walled.sql("FROM whole.chunks")
        with pytest.raises(NotAllowed):
            walled.opened_for("ada")


def test_a_guessed_client_grants_nobody_anything_until_a_reviewer_sets_it(team_home):
    def seen(grants):
        return {document.file for document in library.limited_to(grants).documents()}

    with Library(team_home) as library:
        acme = {"Acme/leeds-shaft.md", "Acme/grease.md"}
        assert (seen(Grants(clients=("acme",))), seen(Grants(no_client=True))) == (acme, {f"{FILE}-nobodys.md"})
        assert seen(Grants()) == seen(Grants(clients=("Ac-me",))) == set()
        rex = library.opened_for("rex").person
        with pytest.raises(NotAllowed, match="who may see"):
            correct(Change(doc="leeds-shaft", field="client", value="Acme"), team_home, by=rex)
        given = correct(Change(doc=f"{FILE}-guessed", field="client", value="Acme"), team_home)
        assert seen(rex.grants) == acme | {f"{FILE}-guessed.md"}
        with pytest.raises(NotAllowed, match="who may see"):
            undo(given.correction, team_home, by=rex)
        with pytest.raises(NotAllowed, match="role reviewer"):
            undo(given.correction, team_home, by=Person(name="ann", grants=rex.grants))


def test_equal_files_of_two_clients_stay_apart_with_their_flags_and_corrections(folder, home):
    for client in ("A", "B"):
        (folder / client).mkdir()
        (folder / client / f"{client}.md").write_text(SHARED)
        ingest([folder / client], home, client=client, case=f"{client}-100")
    users.add_user("amy", home, grants=Grants(clients=("A",)))
    with Library(home) as library:
        assert library.opened_for("amy").documents() == []  # the copies are still one document
        ingest([folder / "A", folder / "B"], home)
        [own] = library.opened_for("amy").documents()
        assert (own.file, own.status, own.case_id) == ("A.md", "indexed", "A-100")
        correct(Change(doc="B.md", field="title", value=WORD), home)
        write_note(folder / "B" / "B.md", "B-100", "Another text.").rename(folder / "B" / "other.md")
        ingest([folder / "B"], home)
        assert library.opened_for("amy").corrections(history=True) == []


def test_an_upload_belongs_to_its_uploaders_client_and_no_name_is_taken_across_a_wall(address, team_home, folder):
    for user in ("rex", "bea"):
        with client_of(address, headers=bearer(user, team_home)) as client:
            assert client.put("/api/uploads", params={"name": "a.txt"}, content=f"By {user}.").status_code == 201
    ingest([folder], team_home)
    with Library(team_home) as library:
        assert [chunk.text for chunk in library.opened_for("ann").chunks("a.txt")] == ["By rex."]


def test_the_llms_cache_and_mcp_keep_to_the_wall(team_home, endpoint):
    with Library(team_home, llm_model="scripted") as library:
        endpoint.replies["Reading"] = {}
        cached = [
            library.opened_for(user).ask("Why?", explain=True).explain.llm.cached for user in ("bea", "ann", "rex")
        ]
        assert (cached[:2], cached[2] > 0) == ([0, 0], True)
        listed = str(asyncio.run(server_for(library, "ann").call_tool("documents", {})))
        assert ("leeds-shaft" in listed, secrets_in(listed)) == (True, [])
        assert CASE in str(asyncio.run(server_for(library).call_tool("documents", {})))


@pytest.fixture
def two_clients(folder, home):
    """Returns what each of A and B sees, as (file, case), after an ingest."""

    def seen():
        ingest([folder], home)
        with Library(home) as library:
            walled = [library.limited_to(Grants(clients=(client,))) for client in "AB"]
            return [
                {(row.file, row.case_id) for row in own.documents()} | {row.value for row in own.corrections()}
                for own in walled
            ]

    users.add_user("ada", home, role="admin")
    (folder / "cases.csv").write_text("file,client\nA/,A\nB/,B\n")
    return seen


def test_a_corrected_client_takes_no_file_that_was_given_another(two_clients, folder, home):
    write_note(folder / "old.md", "FA-1", "The pin broke.")
    two_clients()
    correct(Change(doc="old.md", field="client", value="B"), home)
    write_note(folder / "A" / "same id.md", "FA-1", "The key broke.")
    shutil.copy(folder / "old.md", folder / "A" / "same bytes.md")
    assert two_clients() == [{("A/same id.md", "FA-1"), ("A/same bytes.md", "FA-1")}, {("old.md", "FA-1"), "B"}]


def test_peoples_work_does_not_follow_equal_bytes_to_another_client(two_clients, folder, home):
    mail = EmailMessage()
    mail["Subject"] = "The note"
    mail.set_content("Here it is.")
    mail.add_attachment(SHARED.encode(), "text", "markdown", filename="note.md")
    write_note(folder / "B" / "goes.md", "FA-2", "The pin broke.")
    (folder / "B" / "m.eml").write_bytes(bytes(mail))
    two_clients()
    for doc in ("note.md", "goes.md"):
        correct(Change(doc=doc, field="title", value=f"{WORD} {doc}"), home)
    (folder / "B" / "goes.md").unlink()
    two_clients()
    write_note(folder / "A" / "arrives.md", "FA-2", "The pin broke.")
    (folder / "A" / "m.eml").write_bytes(bytes(mail))
    of_a, of_b = two_clients()
    assert (len(of_a), secrets_in(str(of_a)), f"{WORD} note.md" in of_b) == (3, [], True)


def test_a_faulty_sheet_or_another_clients_row_gives_nothing_away(two_clients, folder, home):
    write_note(folder / "B" / "first.md", "FA-1", "The pin broke.")
    two_clients()
    (folder / "cases.csv").write_text("no header")
    write_note(folder / "B" / "new.md", "FA-2", "The key broke.")
    assert two_clients() == [set(), {("B/first.md", "FA-1")}]
    assert Library(home).limited_to(Grants(no_client=True)).documents() == []
    (folder / "cases.csv").write_text("file,client,case\nB/,B,\nreport.md,B,B-77\n")
    write_note(folder / "up" / "report.md", "FA-3", "The belt broke.").with_name("cases.csv").write_text(
        "file,client\n./,A"
    )
    assert two_clients()[0] == {("up/report.md", "FA-3")}

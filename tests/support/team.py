"""A laboratory with two rival clients. Everything of Bolt's, and of what is not known to be Acme's, has a SECRET in it."""

from faultbook import Change, Grants, approve, correct, ingest, users
from support.batches import direct_batches
from support.lab import REPORTS

PASSWORD = "correct horse battery"
WORD, FILE, CASE, CLIENT = SECRETS = "zirconquartz", "hushed", "FA-2102", "Boltworks"
SHARED = "# Grease note\n\nThe grease must be changed every 900 hours.\n"
PEOPLE = {
    "ann": ("reader", Grants(clients=("Acme",))),
    "rex": ("reviewer", Grants(clients=("Acme",))),
    "bea": ("reviewer", Grants(clients=(CLIENT,))),
    "ada": ("admin", Grants()),
}
HIDDEN = REPORTS["hull-bracket.md"].replace("support bracket", f"{WORD} bracket").replace("Hull", WORD)


def write_reports(folder):
    files = {
        "cases.csv": "folder,client\n*/,{folder}\n",
        "Acme/leeds-shaft.md": REPORTS["leeds-shaft.md"],
        "Acme/grease.md": SHARED,
        f"{CLIENT}/{FILE}-bracket.md": HIDDEN + f"\n| Pin | Wear (mm) |\n|-|-|\n| {WORD} | 0.7 |\n| P2 | 0.3 |\n",
        f"{CLIENT}/{FILE}-grease.md": SHARED,
        f"{CLIENT}/{FILE}-same-id.md": f"Case number: FA-2101\n\nThe {WORD} coupling failed by wear.\n",
        f"{CLIENT}/{FILE}-broken.pdf": WORD,
        f"{FILE}-guessed.md": f"Client: Acme\n\nCase number: FA-2101\n\nThe material was {WORD} steel.\n",
        f"{FILE}-nobodys.md": f"A note on {WORD} oil.\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def build_team(folder):
    home = folder / "home"
    for name, (role, grants) in PEOPLE.items():
        users.add_user(name, home, password=PASSWORD, role=role, grants=grants)
    with direct_batches():
        ingest([write_reports(folder / "reports")], home)
    correct(Change(doc=f"{FILE}-bracket", field="cause", value=f"A {WORD} overload"), home)
    correct(Change(doc=f"{FILE}-grease", field="title", value=f"Grease for {WORD}"), home)
    approve(CASE, home)


def bearer(name, home):
    return {"Authorization": f"Bearer {users.issue_token(name, 'test', home)}"}


def sign_in(page, address, name, password=PASSWORD):
    page.goto(address)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    with page.expect_navigation():
        page.keyboard.press("Enter")

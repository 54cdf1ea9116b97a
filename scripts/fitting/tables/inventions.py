"""Invented engineering tables, in the layouts that reports use."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from random import Random

from scripts.fitting.tables.corpus import as_markdown

THINGS = "Tooth Sample Specimen Bearing Pump Test Run Blade Bolt Cylinder Pad Wheel Unit Stage Batch Zone Roller Weld Gear Motor Channel Valve".split()  # noqa: SIM905
TITLE_WORDS = """gearbox turbine conveyor compressor ferry wagon helicopter crane mill kiln fan engine airplane trawler fatigue
    seizure fracture derailment accident diagnosis monitoring prognostics experiment rig Halden Okoro Brandt Tanaka Leeds
    Ozark Bergen Sarnia Meridian Aurora NASA university wind marine rolling vibration-based 2019 2020""".split()  # noqa: SIM905
NAMES = {
    "Month": "January,February,March,April,May,June,July,August,September,October",
    "Location": "Drive end,Non-drive end,Coupling,Casing,Foundation,Inlet,Outlet,Pedestal",
    "Position": "Left front,Right front,Left rear,Right rear,Left centre,Right centre",
    "Component": "Inner ring,Outer ring,Cage,Rolling elements,Shaft,Housing,Seal,Input pinion,Output wheel",
    "Model": "SVM,Random forest,Decision tree,CNN,LSTM,CNN-LSTM,Naive Bayes,KNN,Proposed method",
    "Material": "Mild steel,Stainless steel,Cast iron,Bronze,Aluminium,Titanium,Nylon",
    "Site": "Harwell,Kestrel Point,Dunmore,Eastgate,Lindow,Port Avel,Marston",
    "Condition": "Healthy,Inner race fault,Outer race fault,Ball fault,Misaligned,Unbalanced",
}
CATEGORIES = {
    "Result": "Pass,Fail",
    "Supplier": "Norden,Calder,Voss",
    "Finding": "Pitting,Cracked,No damage,Scored",
    "Inspector": "Okafor,Lind,Moreau",
    "Status": "Replaced,Repaired,Reused",
}
FIELDS = {
    "Manufacturer": "Norden Works,Calder and Sons", "Serial number": "K-20417,88B2", "Model": "XR-40,HD 220",
    "Year built": "1998,2011", "Operator": "Eastgate Water,Voss Marine", "Location": "Dunmore,Port Avel",
    "Lubricant": "Lithium grease,Mineral oil", "Date of last overhaul": "4 May 2019,2021-10-02", "Type": "Centrifugal pump,Helical gearbox",
    "Damage": "Substantial,Destroyed", "Material": "Cast iron,Bronze", "Injuries": "None,2 minor", "Owner": "Lindow Ltd,Marston Mills",
}  # fmt: skip
PAIRS = [
    ("before", "after"), ("left", "right"), ("inner", "outer"), ("port", "starboard"), ("inlet", "outlet"), ("new", "used"),
    ("north", "south"), ("upper", "lower"), ("axial", "radial"), ("initial", "final"), ("2021", "2022"), ("measured", "limit"),
    ("test 1", "test 2"), ("front", "rear"), ("min", "max"), ("line A", "line B"), ("first run", "second run"),
]  # fmt: skip


@dataclass(frozen=True)
class Quantity:
    label: str
    unit: str
    other_names: list[str]
    polarity: str
    high: list[str]
    low: list[str]


def _quantity(line: str) -> Quantity:
    label, unit, names, polarity, high, low, *_ = line.split("|")
    return Quantity(label, unit, names.split(","), polarity, high.split(",") * bool(high), low.split(",") * bool(low))


QUANTITIES = [_quantity(line) for line in Path(__file__).with_name("quantities.txt").read_text().splitlines()[1:]]
MEASURED = [quantity for quantity in QUANTITIES if quantity.label not in FIELDS]


def invent_document(random: Random) -> tuple[str, tuple[str, str] | None]:
    """Return a document with one table, and the qualifier in its caption with its opposite, if it has one."""
    noun, names = _names(random)
    quantities = random.sample(MEASURED, random.randint(1, 4))
    labels = [(quantity.label, quantity.unit) for quantity in quantities]
    subject = random.choice(
        ["Measurements", "Results", "Inspection findings", f"{noun} data", "Readings taken on site"]
    )
    layout = random.choice(["plain"] * 4 + ["paired", "paired", "series", "transposed", "banded", "form", "form"])
    if layout == "paired":
        labels = [
            (random.choice([f"{label}, {side}", f"{side.capitalize()} {label.lower()}"]), unit)
            for label, unit in labels[:2]
            for side in PAIRS[len(names) * len(label) % len(PAIRS)]
        ]
    if layout == "series":
        subject = f"{labels[0][0]} ({labels[0][1]})".replace(" ()", "")
        labels = [
            (name if name[0].isalpha() else f"{other} {name}", "")
            for other, more in [_names(random)]
            for name in more[:5]
        ]
    rows = _form(random) if layout == "form" else _grid(random, noun, names, labels, layout)
    qualifiers = random.choice([pair for pair in PAIRS if "limit" not in pair])[:: random.choice([1, -1])]
    twin = (qualifiers[0], qualifiers[1]) if layout != "paired" and random.random() < 0.25 else None
    caption = f"Table {random.randint(1, 9)}. {subject}" + (f", {twin[0]}" if twin else "")
    return f"# {' '.join(random.sample(TITLE_WORDS, 6))}\n\n{caption}\n\n{as_markdown(rows)}\n", twin


def _form(random: Random) -> list[list[str]]:
    rows = [
        [quantity.label, f"{_numbers(random, 1)[0]} {quantity.unit}".strip()] for quantity in random.sample(MEASURED, 5)
    ]
    rows += [[label, random.choice(values.split(","))] for label, values in random.sample(list(FIELDS.items()), 5)]
    random.shuffle(rows)
    return [["Item", "Value"], *rows] if random.random() < 0.4 else [[f"{label}:", value] for label, value in rows]


def _grid(random: Random, noun: str, names: list[str], labels: list[tuple[str, str]], layout: str) -> list[list[str]]:
    columns = [[noun, *names]]
    columns += [[f"{label} ({unit})" if unit else label, *_numbers(random, len(names))] for label, unit in labels]
    if layout == "transposed":
        return [["Parameter", *(name if name[0].isalpha() else f"{noun} {name}" for name in names)], *columns[1:]]
    if layout == "plain" and random.random() < 0.5:
        label, values = random.choice(list(CATEGORIES.items()))
        columns.insert(random.choice([1, len(columns)]), [label, *random.choices(values.split(","), k=len(names))])
    if layout == "plain" and noun not in ("Date", "Month") and random.random() < 0.25:
        columns.insert(1, ["Date", *random.sample(_days(random, len(names)), len(names))])
    rows = [list(row) for row in zip(*columns, strict=True)]
    if layout != "banded":
        return rows
    bands = [[side.capitalize()] + [""] * len(labels) for side in random.choice(PAIRS)]
    more = [[row[0], *(f"{float(text) * random.uniform(0.6, 1.5):.1f}" for text in row[1:])] for row in rows[1:5]]
    return [rows[0], bands[0], *rows[1:5], bands[1], *more]


def _names(random: Random) -> tuple[str, list[str]]:
    count, style = random.randint(3, 9), random.random()
    if style < 0.35:
        noun, names = random.choice(list(NAMES.items()))
        return noun, names.split(",")[:count]
    if style < 0.42:
        return "Date", _days(random, count)
    if style < 0.5:
        step = random.choice([5, 50, 100, 250])
        return random.choice(["Time (h)", "Angle", "Window size", "Cycles"]), [
            str(step * number) for number in range(1, count + 1)
        ]
    noun = random.choice(THINGS)
    form = random.choice(["{n}", "{n}", f"{noun[0]}{{n}}", f"{noun} {{n}}", f"{noun[:2].upper()}-1{{n}}", "{letter}"])
    return noun, [form.format(n=number + 1, letter="ABCDEFGHI"[number]) for number in range(count)]


def _days(random: Random, count: int) -> list[str]:
    spelling, start = random.choice(["%Y-%m-%d", "%-d %B %Y", "%-d %b %Y"]), date(random.randint(2012, 2023), 1, 1)
    return [(start + timedelta(days)).strftime(spelling) for days in sorted(random.sample(range(900), count))]


def _numbers(random: Random, count: int) -> list[str]:
    if count > 3 and random.random() < 0.08:
        return [str(random.choice([0, random.randint(1, 30), random.randint(1, 9)])) for _ in range(count)]
    size, decimals = random.choice([(1, 3), (10, 2), (10, 1), (90, 1), (90, 0), (900, 0), (9000, 0)])
    return [f"{size * random.uniform(0.1, 1):.{decimals}f}" for _ in range(count)]

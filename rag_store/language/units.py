"""Engineering units, through Pint."""

import re
from functools import cache, lru_cache
from typing import Any

# Pint reads nearly any short word as some unit ("a" is a year, "at" an atmosphere), so only these count.
_KNOWN = frozenset(
    """meter inch foot mile nautical_mile thou yard gram pound metric_ton ounce second minute hour day week month year
    newton force_pound force_kilogram pascal bar pound_force_per_square_inch kip_per_square_inch inch_Hg hertz
    revolutions_per_minute revolutions_per_second degree_Celsius delta_degree_Celsius degree_Fahrenheit kelvin liter gallon watt horsepower
    joule volt ampere ohm degree radian percent ppm knot mile_per_hour kilometer_per_hour stokes poise micron
    foot_pound watt_hour HV HRC HRB HB dB cycles revolutions""".split()  # noqa: SIM905
)
_PREFIXES = frozenset(["", "nano", "micro", "milli", "centi", "hecto", "kilo", "mega", "giga"])
_SPELLINGS = {
    "hrs": "h", "hr": "h", "mins": "min", "secs": "s", "lbs": "lb", "kts": "knot", "kt": "knot", "nm": "nanometer",
    "degc": "degC", "°c": "degC", "deg c": "degC", "degrees c": "degC", "degrees celsius": "degC", "ºc": "degC",
    "degf": "degF", "°f": "degF", "deg f": "degF", "degrees f": "degF", "degrees fahrenheit": "degF", "° c": "degC",
    "°": "degree", "microns": "µm", "micron": "µm", "um": "µm", "rev/min": "rpm", "r/min": "rpm", "rpm": "rpm",
    "per cent": "percent", "wt%": "percent", "wt %": "percent", "wt.%": "percent", "gph": "gallon/hour",
    "gpm": "gallon/minute", "mils": "thou", "mil": "thou", "inches hg": "inHg", "in hg": "inHg", "hbw": "HB",
    "ft-lb": "ft*lbf", "lb-ft": "ft*lbf", "in-lb": "inch*lbf", "inch pounds": "inch*lbf", "inch-pounds": "inch*lbf",
    "foot-pounds": "ft*lbf", "revs": "revolutions", "rev": "revolutions", "cycle": "cycles", "kph": "km/h",
    "psi": "psi",
}  # fmt: skip
_CASED_SPELLINGS = {"Nm": "N*m", "kNm": "kN*m", "N m": "N*m", "N-m": "N*m", "N.m": "N*m", "NM": "N*m"}
_MISCASED = {
    "Nm": "N*m",
    "KN": "kN",
    "Kn": "kN",
    "KW": "kW",
    "Kw": "kW",
    "KV": "kV",
    "Mpa": "MPa",
    "MPA": "MPa",
    "KPa": "kPa",
    "Kg": "kg",
    "KG": "kg",
    "KHz": "kHz",
    "HZ": "Hz",
    "°C": "delta_degC",
}
_SHAPE = re.compile(r"°?[^\W\d]+(?:\^?-?[123])?(?:[/·*][^\W\d]+(?:\^?-?[123])?){0,2}|%")
_POWERS = str.maketrans({"²": "2", "³": "3", "⁻": "-", "¹": "1", "μ": "µ", "℃": "°C"})
# English words and lone letters that Pint would take for a prefix and a unit.
_NOT_UNITS = frozenset(
    ["Mg", "am", "as", "Ms", "mt", "ct", "nt", "ht", "hm", "hs", "cs", "mK", "nd", "cd", "md", "P", "St"]
)


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(on_redefinition="ignore")
    registry.formatter.default_sort_func = None  # N·m, as it was written, and not the alphabet's m·N
    # Hardness scales, levels and counts convert to nothing but themselves.
    for name in ("HV", "HRC", "HRB", "HB", "dB", "cycles", "revolutions"):
        registry.define(f"{name} = [{name}]")
    return registry


@lru_cache(maxsize=20_000)
def parse_unit(text: str) -> str | None:
    """Return the unit's usual symbol, or None if the text is not a unit."""
    unit = _pint_unit(text)
    return None if unit is None else f"{unit:~P}".replace("μ", "µ")


def _pint_unit(text: str) -> Any:
    """Return the Pint unit that the text spells, or None unless all its parts are known engineering units."""
    text = re.sub(r"^HV ?[\d.]+$", "HV", text.strip().rstrip(".").translate(_POWERS))
    known_spelling = _CASED_SPELLINGS.get(text) or _SPELLINGS.get(text.casefold())
    if known_spelling is None and (text in _NOT_UNITS or not _SHAPE.fullmatch(text)):
        return None
    registry = _registry()
    recased = re.sub(r"°?[^\W\d]+", lambda name: _MISCASED.get(name[0], name[0]), text)
    expression = known_spelling or re.sub(r"\^?(-?\d)", r"**\1", recased)
    for candidate in (expression, expression.lower()) if len(text) > 3 else (expression,):
        readings = [registry.parse_unit_name(name) for name in re.findall(r"[^\W\d]+", candidate)]
        if all(reading and reading[0][0] in _PREFIXES and reading[0][1] in _KNOWN for reading in readings):
            try:
                return registry.parse_units(candidate)
            except (AttributeError, TypeError, ValueError):  # Pint's refusal of °N, of a prefix on °C and the like
                return None
    return None


@lru_cache(maxsize=2_000)
def _linear_map(unit: str) -> tuple[float, float, str]:
    """Return the (factor, offset, base unit) that convert this unit to SI base units."""
    at_zero, at_one = (_registry().Quantity(value, unit).to_base_units() for value in (0.0, 1.0))
    # The units are sorted, so that N·m and lbf·in give the same text.
    base = _registry().formatter.format_unit(at_one.units, "~P", sort_func=lambda items, _: sorted(items))
    return at_one.magnitude - at_zero.magnitude, at_zero.magnitude, base or "1"


def to_base(number: float, unit: str) -> tuple[float, str]:
    """Return (number, unit) in SI base units, where 12 kN and 900 N can be compared. `unit` comes from parse_unit."""
    factor, offset, base = _linear_map(unit)
    return float(f"{number * factor + offset:.12g}"), base

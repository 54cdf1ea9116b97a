"""Working out an LLM's expression over quoted numbers and table cells, with their units."""

import ast
import operator
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from rag_query.agents.table.entries import CURRENCIES, unit_scale
from rag_query.agents.table.phrasing import format_number
from rag_query.agents.table.written import InvalidPlan
from rag_query.analysis.operations import DATE
from rag_store.language.units import parse_unit, to_base

MAX_CHARACTERS = 300
# Enough to take a mean or a percentage. Any other number could be the model's own answer in disguise.
PLAIN_NUMBERS = frozenset([*range(13), 100])

_ARITHMETIC: dict[type[ast.AST], tuple[str, Callable[[float, float], float]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv),
}
_COMPARISONS: dict[type[ast.AST], tuple[str, Callable[[float, float], bool]]] = {
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
    ast.Eq: ("=", operator.eq),
}


@dataclass(frozen=True)
class Term:
    """A number with the power of each of its units, as the user is `shown` it and as `sql` gives it."""

    number: float | bool
    units: Mapping[str, int]
    shown: str
    sql: str
    is_difference: bool = False  # which is converted without the offset between two scales of temperature

    @property
    def value(self) -> str:
        """Return the short answer: yes or no, or the number with its unit."""
        if isinstance(self.number, bool):
            return "yes" if self.number else "no"
        over, under = (
            "·".join(
                unit + f"^{abs(power)}" * (abs(power) > 1) for unit, power in self.units.items() if power * sign > 0
            )
            for sign in (1, -1)
        )
        if over in CURRENCIES and not under:
            return f"{'-' * (self.number < 0)}{over}{format_number(abs(self.number))}"
        return f"{format_number(self.number)} {over}{f'/{under}' * bool(under)}".strip()

    @property
    def equation(self) -> str:
        """Return the working and its result as a sentence."""
        return f"{self.shown}{':' if isinstance(self.number, bool) else ' ='} {self.value}."


def term_of(number: float, unit: str | None, shown: str, sql: str | None = None) -> Term:
    """Return an operand. A date is a number of days."""
    return Term(number, {"d" if unit == DATE else unit: 1} if unit else {}, shown, sql or repr(number))


def calculate(expression: str, operands: Mapping[str, Term], unit: str | None, asked: Collection[float]) -> Term:
    """Return the expression's result, in `unit` if that fits it. Raise InvalidPlan if it cannot be worked out.

    It may have the named operands, + - * /, abs(), one comparison, small whole numbers and the numbers `asked` about.
    """
    try:
        tree = ast.parse(expression.strip()[:MAX_CHARACTERS], mode="eval").body
        if not any(isinstance(node, ast.Name) and node.id in operands for node in ast.walk(tree)):
            raise InvalidPlan("the calculation uses none of the operands")
        result = _evaluate(tree, operands, PLAIN_NUMBERS.union(asked))
    except (SyntaxError, ValueError, ZeroDivisionError) as error:
        raise InvalidPlan(f"the calculation cannot be worked out: {error}") from error
    if unit == "%" and not result.units:
        return replace(result, units={"%": 1})
    return _converted(result, wanted) if unit and (wanted := parse_unit(unit)) else result


def _evaluate(node: ast.AST, operands: Mapping[str, Term], numbers: Collection[float]) -> Term:
    def inner(child: ast.AST) -> Term:
        term = _evaluate(child, operands, numbers)
        is_compound = isinstance(child, ast.BinOp)
        return replace(term, shown=f"({term.shown})", sql=f"({term.sql})") if is_compound else term

    match node:
        case ast.Name(id=name) if name in operands:
            return operands[name]
        case ast.Constant(value=int() | float() as number) if number in numbers:
            return Term(float(number), {}, str(number), repr(float(number)))
        case ast.UnaryOp(op=ast.USub(), operand=child):
            term = inner(child)
            return replace(term, number=-term.number, shown=f"-{term.shown}", sql=f"(-({term.sql}))")
        case ast.Call(func=ast.Name(id="abs"), args=[child], keywords=[]):
            term = _evaluate(child, operands, numbers)
            return replace(term, number=abs(term.number), shown=f"|{term.shown}|", sql=f"abs({term.sql})")
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _ARITHMETIC:
            return _combined(inner(left), inner(right), *_ARITHMETIC[type(sign)])
        case ast.Compare(left=left, ops=[test], comparators=[right]) if type(test) in _COMPARISONS:
            return _combined(inner(left), inner(right), *_COMPARISONS[type(test)])
    raise InvalidPlan(f"the calculation may not have {ast.unparse(node)}")


def _combined(left: Term, right: Term, sign: str, apply: Callable[[float, float], float | bool]) -> Term:
    """Return two terms joined by a sign, with the right one in the left one's unit where they measure the same thing."""
    right = _converted(right, next(iter(left.units))) if list(left.units.values()) == [1] else right
    if sign in "*/":
        powers = dict.fromkeys([*left.units, *right.units], 0) | dict(left.units)
        for unit, power in right.units.items():
            powers[unit] += power if sign == "*" else -power
        units = {unit: power for unit, power in powers.items() if power}
    elif left.units and right.units and left.units != right.units:
        raise InvalidPlan(f"{left.shown} and {right.shown} are in units that cannot be compared")
    else:
        units = dict(left.units or right.units)  # a table may give a unit once, for all of its cells
    shown = f"{left.shown} {sign.replace('*', '×')} {right.shown}"
    is_difference = sign == "-" or left.is_difference
    return Term(apply(left.number, right.number), units, shown, f"{left.sql} {sign} {right.sql}", is_difference)


def _converted(term: Term, unit: str) -> Term:
    """Return the term in another unit of the same kind, or unchanged if it is of another kind."""
    if isinstance(term.number, bool) or list(term.units.values()) != [1]:
        return term
    [own] = term.units
    if own == unit or {own, unit} & set(CURRENCIES) or to_base(1, own)[1] != to_base(1, unit)[1]:
        return term
    (zero, step), (new_zero, new_step) = unit_scale(own), unit_scale(unit)
    factor, offset = step / new_step, 0.0 if term.is_difference else (zero - new_zero) / new_step
    sql = f"(({term.sql}) * {factor!r} + {offset!r})"
    return replace(term, number=term.number * factor + offset, units={unit: 1}, sql=sql)

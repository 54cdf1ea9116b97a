"""Read Word's form fields and content controls."""

from typing import Any

from rag_assets.pipeline.parsed.options import TICKED, UNTICKED

_OFF = ("0", "false", "off")


def _value(element: Any, default: str = "1") -> str:
    return next((str(value) for name, value in element.attrib.items() if name.endswith("}val")), default)


def legacy_field_text(field_data: Any) -> str:
    """Return the tick box or the chosen entry of a legacy form field. A text field's value is ordinary text after it."""
    if (box := field_data.find("{*}checkBox")) is not None:
        states = [*box.iterfind("{*}checked"), *box.iterfind("{*}default")]
        return f" {TICKED if states and _value(states[0]) not in _OFF else UNTICKED} "
    entries = [_value(entry, "") for entry in field_data.iterfind("{*}ddList/{*}listEntry")]
    choices = [*field_data.iterfind("{*}ddList/{*}result"), *field_data.iterfind("{*}ddList/{*}default")]
    chosen = int(_value(choices[0], "0")) if choices else 0
    return entries[chosen] if 0 <= chosen < len(entries) else ""


def settle_controls(root: Any) -> None:
    """Make each content control's text its value, in place: nothing for a prompt, and a box for a check box."""
    for control in list(root.iter("{*}sdt")):
        texts = list(control.iterfind("{*}sdtContent//{*}t"))
        prompt = control.find("{*}sdtPr/{*}showingPlcHdr")
        if (box := control.find("{*}sdtPr/{*}checkbox")) is not None:
            is_ticked = any(_value(state) not in _OFF for state in box.iterfind("{*}checked"))
            for run in control.iterfind("{*}sdtContent//{*}r"):
                namespace = run.tag.removesuffix("r")
                run.clear(keep_tail=True)
                run.append(text := run.makeelement(f"{namespace}t"))
                text.text = f" {TICKED if is_ticked else UNTICKED} "
                break
        elif prompt is not None and _value(prompt) not in _OFF:
            for text in texts:
                text.text = ""

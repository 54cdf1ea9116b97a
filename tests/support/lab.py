"""A small laboratory's archive, for the tests of work on whole cases."""

REPORTS = {
    "leeds-shaft.md": """# Fracture of a mixer shaft at Leeds

Case number: FA-2101

Date of failure: 3 January 2021

## Events

The mixer was overhauled on 28 December 2020. The following day it was run without load.
On 2 January an operator heard a knock from the drive. Two weeks later the pieces reached the laboratory.

In a similar incident on 5 June 2015, a paddle came off another mixer.

## Measurements

The end play of the shaft was 0.42 mm.

Table 1. Hardness of the shaft

| Position | Hardness (HV) |
|---|---|
| Surface | 612 |
| Mid-radius | 340 |
| Core | 295 |

## Conclusions

The mixer shaft failed by fatigue. The root cause was a sharp keyway corner. The shaft had run for 8,200 hours.

## Recommendations

1. Machine the keyway with a radius of 1 mm.
2. The owner should inspect the other shafts for cracks.
""",
    "leeds-note.md": """# Note on the steel

Case number: FA-2101

The steel was analysed by the spectrometer on 20 January 2021 and met its specification.
""",
    "hull-bracket.md": """# Cracked bracket of a crane at Hull

Case number: FA-2102

## Measurements

The end play of the slewing shaft was 0.90 mm. The hydraulic pressure was 180 bar.

## Conclusions

The support bracket probably failed by fatigue. The root cause was a wrong formula, =SUM(A1:A9) in the <b>load</b> sheet | unchecked.

## Recommendations

1. Inspect all other shafts for cracks.
""",
    "derby-pump.md": """# Seized pump bearing at Derby

Case number: FA-2103

## Examination

There was no sign of fatigue on the raceways.

## Conclusions

The pump bearing failed by corrosion. The root cause was water in the grease.
""",
    "ripon-gear.md": """# Noisy gearbox at Ripon

Case number: FA-2104

## Background

Gears of this kind can fail by fatigue.

## Conclusions

The pinion failed by scuffing.
""",
}


def write_archive(folder, names=REPORTS):
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).write_text(REPORTS[name], encoding="utf-8")
    return folder

import pytest

from lscd_gen.corpus import collect_usages

RECORDS = [
    {"word": "plant", "year": year, "text": f"A plant of {abs(year)}."} for year in (400, -50, 98, -150)
]


@pytest.mark.parametrize(
    ("periods", "expected"),
    [
        (None, [("150 BC-50 BC", -150, -50), ("98-400", 98, 400)]),
        ("1-499,-200--1", [("200 BC-1 BC", -200, -1), ("1-499", 1, 499)]),
        ("200-1 BC,AD 1-99", [("200 BC-1 BC", -200, -1), ("1-99", 1, 99)]),
        ("-100-0,1-99", [("100 BC-0", -100, 0), ("1-99", 1, 99)]),
        ("100 BC-AD 100", [("100 BC-100", -100, 100)]),
        ("200", [("200 BC-1 BC", -200, -1), ("0-199", 0, 199), ("400-599", 400, 599)]),
    ],
)
def test_periods_span_years_before_100_and_bc(periods, expected):
    concordance = collect_usages(RECORDS, "plant", periods, language="en")
    assert [(period.label, period.start, period.end) for period in concordance.periods] == expected
    years = [row["year"] for row in RECORDS if expected[0][1] <= row["year"] <= expected[-1][2]]
    assert sorted(usage.year for usage in concordance.usages) == sorted(years)


def test_period_names_with_small_numbers_are_not_years():
    records = [{"period": name, "text": f"A plant of {name}."} for name in ("18-25", "26-40")]
    for periods in (None, "18-25,26-40"):
        concordance = collect_usages(records, "plant", periods, language="en")
        assert [(period.label, period.start) for period in concordance.periods] == [
            ("18-25", None),
            ("26-40", None),
        ]

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lscd_gen.corpus.dates import find_year, format_year, parse_date
from lscd_gen.errors import InputError


@pytest.mark.parametrize(
    "date_text",
    ["1851", "1851.0", "1,851", "ca. 1851", "[1851?]", "March 2, 1851", "02.03.1851", "3/2/1851", "18510302"],
)
def test_year_is_parsed_from_common_formats(date_text):
    assert parse_date(date_text)[1] == 1851


def test_excel_and_unix_dates_are_parsed():
    assert parse_date("18823", "excel") == ("1951-07-14", 1951)
    assert parse_date("86400", "unix") == ("1970-01-02", 1970)


def test_two_digit_years_are_never_in_the_future():
    assert [parse_date(date_text, "%d/%m/%y")[1] for date_text in ("2/3/67", "2/3/99", "2/3/05")] == [
        1967,
        1999,
        2005,
    ]


@pytest.mark.parametrize(
    ("date_text", "date_format"),
    [("2 Mar 99 10:00 +1000", ""), ("2951", ""), (".851", ""), ("012", ""), ("02/03", "%d/%m")],
)
def test_date_without_valid_year_is_rejected(date_text, date_format):
    with pytest.raises(InputError, match="year"):
        parse_date(date_text, date_format)


def test_decades_three_digit_years_and_missing_dates_are_parsed():
    dates = ("1850s", "[185-?]", "c. 850", "n.d.", " ", "N/A")
    assert [parse_date(date_text)[1] for date_text in dates] == [1850, 1850, 850, None, None, None]


@pytest.mark.parametrize(
    ("date_text", "year"),
    [
        *(
            (text, -44)
            for text in ("-44", "−44", "-44.0", "-0044-03-15", "44 BC", "44BCE", "BC 44", "-44--19")
        ),
        *((text, -44) for text in ("15 March 44 B.C.", "c. 44 v. Chr.", "44-19 BC", "44 BC - AD 14")),
        *(
            (text, 98)
            for text in ("98", "98.0", "0098", "0098-03-02", "AD 98", "98 CE", "c. 98", "98-117 AD")
        ),
        *((text, 1390) for text in ("1390-1460", "1390–1460", "c. 1390/1460", "[1390 to 1460]", "1390-95")),
        ("1390-1460, printed 1851", 1390),
        ("950-1050", 950),
        ("-1200", -1200),
        ("1st century BC", -100),
        ("cent. 2 A. D.", 100),
        ("19th century", 1800),
        ("Thu May 14 01:38:56 +0000 2010", 2010),
    ],
)
def test_early_years_and_ranges_are_parsed(date_text, year):
    assert parse_date(date_text)[1] == year


@pytest.mark.parametrize("date_text", ["98-03-02", "05", "50s", "30-65", "3/4"])
def test_date_without_century_is_rejected(date_text):
    with pytest.raises(InputError, match="date_format"):
        parse_date(date_text)


@given(st.integers(-3999, 2099).filter(bool))
def test_formatted_year_round_trips(year):
    assert parse_date(format_year(year))[1] == parse_date(str(year))[1] == year


@pytest.mark.parametrize(
    ("name", "year"),
    [
        ("Orwell - 1984 (1949)", 1949),
        ("Hugo - History of 1851 [Paris, 1877]", 1877),
        ("The_Battles_of_1863_1952", 1952),
        ("Dickens (1812-1870) - Bleak House 1853", 1853),
        ("1851 Moby Dick (1992 edition)", 1851),
        ("2061 Odyssey Three 1987", 1987),
        ("1042_1855", 1855),
        ("1850-1899", 1850),
        ("Letters (1850-1899)", 1850),
        ("Cicero_44BC", -44),
        ("report 12 CE 1999", 1999),
        ("chapter 12", None),
    ],
)
def test_year_of_publication_is_found_in_a_name(name, year):
    assert find_year(name) == year

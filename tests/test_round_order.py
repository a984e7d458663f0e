import datetime
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elva.store.round_order import order_rounds

BY_NAME = """
Before | After
before unit | after unit
baseline | pre | mid | post | follow-up
Pre-test | Midtest | POSTTEST | Delayed post-test
BOY | MOY | EOY
Beginning of year | Middle of the year | End of year
BOY 2024 | MOY 2025 | EOY 2025 | BOY 2025
BOY 2025 | MOY 2025 | EOY 2025
EOY 2024-25 | BOY 2025-26 | MOY 2025-26
Winter 2025 | Spring 2025
Winter 2025 | Spring 2025 | Fall 2025
Fall 2024 | Winter 2025 | Spring 2025 | Fall 2025 | Winter 2026
Fall 2024 | Winter 2024 | Spring 2025
Fall 24 | Spring '25 | fall25
Fall | Winter | Spring | Summer
Autumn 1 | Autumn 2 | Spring 1
Grade 1 fall | Grade 1 spring | Grade 2 fall
Fall pre | Fall post | Spring pre
Week 2 | wk 9 | Week 10
Week 1 rocks | Week 2 plants
pre | week 1 | week 2 | post
pre | post 1 | post 2
Unit 1 pre | Unit 1 post | Unit 2 pre | Unit 10 pre
T1 | T2 | T10
Q1 | Q2
1 | 2 | 10
2024 | 2025
first | second | third | fourth
Term II | Term IV | Term IX
antes | durante | después
Otoño | Invierno | Primavera
Evaluación inicial | Evaluación intermedia | Evaluación final
Semana 2 | Semana 10
1er trimestre | segundo trimestre | 3º trimestre
"""
BY_DATE = """
Sep 21 | Oct 5
Sept. 21st | Dec 14 | Jan 11 | May 3
21 Sep | 5-Oct | 2 February
September | January | June
Jun 20 | Jul 18 | Aug 8
early Oct | late Oct
Week of Dec 7 | Week of Jan 4
Week 9 Dec 7 | Week 1 Jan 4
May 2024 | Sep 2024 | Jan 2025
Sep 21, 2024 | Oct 5 | Jan 3, 2025
21 de septiembre | 5 de octubre | 11 de enero
9/21 | 10/5 | 1/11
21/9 | 5/10 | 11/1
12/20/24 | 1/5/25
20.12.2024 | 05.01.2025
1/2/2025 | 3/4/2025
2024-12-20 | 2025-01-05 00:00:00 | 20250301
2024-09 | 2025-01
"""


@pytest.mark.parametrize(
    ("line", "rule"),
    [(line, "name") for line in BY_NAME.strip().splitlines()]
    + [(line, "date") for line in BY_DATE.strip().splitlines()],
)
def test_known_rounds_take_one_order_however_they_are_given(line, rule):
    names = tuple(line.split(" | "))
    for shuffled in itertools.islice(itertools.permutations(names[::-1]), 24):
        order = order_rounds([name.lower() for name in shuffled])
        assert order.names == tuple(name.lower() for name in names)
        assert order.rules == (rule,)


@pytest.mark.parametrize(
    "names", [("rocks", "plants"), ("3/4/2025", "4/3/2025"), ("21/9", "9/22"), ("week 2", "unit 1")]
)
def test_what_cannot_be_compared_stays_as_given(names):
    for listed in (names, names[::-1]):
        order = order_rounds(listed)
        assert (order.names, order.rules) == (listed, ("given",))
        assert order.ambiguous == ("/" in names[0])


def test_a_date_outranks_a_name_and_the_order_is_stated():
    order = order_rounds(["pre", "post"], ["2025-09-01", "2025-05-01"])
    assert order.statement == "Rounds are ordered by date: post → pre."
    same_day = order_rounds(["post", "pre", ""], ["2025-09-01", "2025-09-01", ""])
    assert same_day.reason == "by name, then as they were given"
    assert same_day.indices == (1, 0, 2)
    assert order_rounds(["pre"]).statement == order_rounds([]).statement == ""


pieces = st.sampled_from((BY_NAME + BY_DATE).split()) | st.text(max_size=6)
any_name = st.lists(pieces, max_size=3).map(" ".join)
any_date = st.just("") | st.dates().map(str)


@given(st.lists(st.tuples(any_name, any_date), max_size=7))
def test_no_round_is_lost_and_stated_dates_are_never_contradicted(rounds):
    names, dates = [name for name, _ in rounds], [date for _, date in rounds]
    order = order_rounds(names, dates)
    assert sorted(order.indices) == list(range(len(rounds)))
    ordered = [dates[index] for index in order.indices if dates[index]]
    assert ordered == sorted(ordered)


@given(
    st.lists(
        st.dates(datetime.date(2024, 8, 1), datetime.date(2025, 6, 30)), unique=True, max_size=8
    ),
    st.sampled_from(["%b %d", "%d %B", "%B %d, %Y", "%Y-%m-%d", "%m/%d/%Y", "%d/%m/%y", "%m/%d"]),
)
def test_dates_of_a_school_year_are_ordered_rightly_or_not_at_all(days, form):
    order = order_rounds([day.strftime(form) for day in days])
    if order.ambiguous:
        assert "/" in form and "given" in order.rules
    else:
        assert [days[index] for index in order.indices] == sorted(days)

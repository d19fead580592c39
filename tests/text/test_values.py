import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core_runtime.text.values import compare_values, values_in

SAME = """40.00 euros = 40 euros = €40 = EUR 40 = forty euros = 40 € = 40,00 EUR
1,000 = 1000 = one thousand = a thousand = 1k
$1.5 million = $1,500,000 = $1.5m = 1.5 million dollars
50% = 50 percent = fifty per cent
3 March 2025 = March 3, 2025 = 2025-03-03 = 3rd of Mar. 2025 = 03/03/2025
25/12/2025 = 12/25/2025 = 25 December 2025
5 pm = 17:00 = 5:00 p.m. = 5PM
noon = 12 pm
2 km = 2,000 metres = 2000m = two kilometers
50 µg = 50 μg = 50 mcg = 0.05 mg
1½ hours = 1 1/2 hrs = 90 minutes = 90-minute
two hundred and forty-five = 245
£40 = 40 pounds
212 °F = 100 degrees Celsius
1 year = 12 months
$40 USD = US$40 = USD 40
₹1,00,000 = INR 100000"""
DIFFERENT = """₹40 | £40
50 µg | 50 mg
$40 | $41
$40 | €40
$40 | USD 50
5 Mb | 5 MB
5 mW | 5 MW
-5 | 5
5 am | 5 pm
3 March | 4 March 2025
03/04/2025 | 05/06/2025
30 days | 30 months
1 hour | 45 minutes
1.2.3 | 1.2.4
Python 3.10 | Python 3.11"""
INCOMPARABLE = """5 kg | 5 km
40 | 40 euros
50% | 50 percentage points
$40 | USD 40
03/04/2025 | 3 April 2025
March 2025 | 3 March 2025
1 month | 30 days
1 month | 4 weeks
5 business days | 7 days
5:30 | 17:30
€1.000 | €1
€1.000 | €1,000
1/2 | 2/4
5 pm EST | 2 pm PST
5 miles | 8 km
$1.5 million | $1,520,000
Python 3.10 | Python 3.1"""


def compared(one, other):
    (first,), (second,) = values_in(one), values_in(other)
    assert compare_values(first, second) == compare_values(second, first)
    return compare_values(first, second)


@pytest.mark.parametrize("line", SAME.splitlines())
def test_spellings_of_one_value_are_the_same(line):
    spellings = line.split(" = ")
    assert {compared(one, other) for one in spellings for other in spellings} == {"same"}


@pytest.mark.parametrize("line", DIFFERENT.splitlines())
def test_a_sure_difference_is_found(line):
    assert compared(*line.split(" | ")) == "different"


@pytest.mark.parametrize("line", INCOMPARABLE.splitlines())
def test_what_may_be_the_same_is_never_different(line):
    assert compared(*line.split(" | ")) == "incomparable"


def test_a_span_holds_the_whole_value_and_no_more():
    text = "The FAQ 2 may say: pay EUR 40 by 5 pm on March 3, 2025, as in the 1990s, for 2 km."
    assert [text[slice(*one.span)] for one in values_in(text)] == [
        "2",
        "EUR 40",
        "5 pm",
        "March 3, 2025",
        "1990",
        "2 km",
    ]


@pytest.mark.parametrize(
    ("short", "whole"),
    [("5-10 km", "5 km, 10 km"), ("$1 to 2 million", "$1,000,000, $2,000,000"), ("between 5 and 7%", "5%, 7%")],
)
def test_both_ends_of_a_range_have_its_unit(short, whole):
    assert list(map(compare_values, values_in(short), values_in(whole))) == ["same", "same"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"0123/.,:-½ $€%kmſ٣", "31", "2025", " May ", "ſix", "one ", " million", " pm"])))
def test_any_text_gives_values_in_order_that_equal_themselves(pieces):
    values = values_in("".join(pieces))
    edges = [edge for value in values for edge in value.span]
    assert edges == sorted(edges)
    assert all(compare_values(value, value) == "same" for value in values)

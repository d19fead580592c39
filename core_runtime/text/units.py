"""The units and currencies that a number may have. To teach CORE another, add it here."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple


class Unit(NamedTuple):
    """One meaning of a unit: what it measures, and its size in that kind's base unit. Money has a `currency`."""

    kind: str
    size: Fraction = Fraction(1)
    currency: str = ""


# Each entry is the spellings of a unit and its size. A spelling that stands twice is ambiguous.
_SIZES = {
    "percent": "%/percent/per cent/pct=1",
    "percentage points": "percentage point=1",
    "duration": "sec=1, min/minute=60, h/hr/hour=3600, day/calendar day=86400, wk/week=604800, fortnight=1209600, "
    "month=2629746, quarter=7889238, yr/year=31556952, decade=315569520",
    "working days": "business day/working day/workday=1",
    "length": "inch/inches=0.0254, ft/foot/feet=0.3048, yd/yard=0.9144, mi/mile=1609.344",
    "mass": "mcg=1e-6, kilo=1000, tonne/ton=1e6, ton=907184.74, ton=1016046.9088, oz/ounce=28.349523125, "
    "lb/pound=453.59237",
    "volume": "tsp/teaspoon=0.005, tbsp/tablespoon=0.015, cup=0.24, gallon=3.785411784, gallon=4.54609",
    "speed": "kph/km per hour=1, mph/miles per hour=1.609344",
    "data": "KB=8e3, mb=8e6, gb=8e9, tb=8e12, KiB=8192, MiB=8388608, GiB=8589934592",
    "data rate": "Kbps=1e3, mbps=1e6, gbps=1e9",
    "temperature": "C/°C/° C/℃/celsius/degrees C/degrees celsius=1, "
    "F/°F/° F/℉/fahrenheit/degrees F/degrees fahrenheit=5/9",
}
_PREFIXES = {"n": ("nano", -9), "μ": ("micro", -6), "m": ("milli", -3), "c": ("centi", -2), "": ("", 0)}
_PREFIXES |= {"k": ("kilo", 3), "M": ("mega", 6), "G": ("giga", 9), "T": ("tera", 12)}
# The kind, the symbol, the names, the size and the prefixes in use.
_METRIC = (
    ("duration", "s", "second", 1, "nμm"),
    ("length", "m", "metre meter", 1, "nμmck"),
    ("mass", "g", "gram", 1, "nμmk"),
    ("volume", "l", "litre liter", 1, "μmc"),
    ("volume", "L", "", 1, "μm"),
    ("data", "B", "byte", 8, "kMGT"),
    ("data", "b", "bit", 1, "kMGT"),
    ("data rate", "Bps", "", 8, "kMG"),
    ("data rate", "bps", "", 1, "kMG"),
    ("power", "W", "watt", 1, "mkMG"),
    ("energy", "Wh", "", 3600, "mkMG"),
    ("energy", "J", "joule", 1, "mkM"),
    ("voltage", "V", "volt", 1, "mkM"),
    ("current", "A", "amp ampere", 1, "mM"),
    ("charge", "Ah", "", 1, "mM"),
    ("frequency", "Hz", "hertz", 1, "mkMG"),
    ("pressure", "Pa", "pascal", 1, "mkM"),
)
_CURRENCIES = (
    "USD/US$/US dollar/$/dollar, CAD/C$/CA$/$/dollar, AUD/A$/AU$/$/dollar, NZD/NZ$/$/dollar, SGD/S$/$/dollar, "
    "HKD/HK$/$/dollar, MXN/peso, EUR/€/euro, GBP/£/pound/pounds sterling, INR/₹/Rs/rupee, PKR/Rs/rupee, JPY/¥/yen, "
    "CNY/¥/yuan/RMB, KRW/₩, RUB/₽/rouble/ruble, CHF/franc, BRL/R$, NGN/₦/naira, TRY/₺/lira, ILS/₪/shekel, UAH/₴, "
    "VND/₫, THB/฿/baht, PLN/zł, ZAR/rand, SEK/kr, NOK/kr, DKK/kr, AED/dirham"
)


def _units() -> dict[str, tuple[Unit, ...]]:
    pairs = [
        (spelling, Unit(kind, Fraction(entry.partition("=")[2])))
        for kind, entries in _SIZES.items()
        for entry in entries.split(", ")
        for spelling in entry.partition("=")[0].split("/")
    ]
    for kind, symbol, names, size, prefixes in _METRIC:
        for prefix in ("", *prefixes):
            word, power = _PREFIXES[prefix]
            spellings = (prefix + symbol, *(word + name for name in names.split()))
            pairs += [(one, Unit(kind, size * Fraction(10) ** power)) for one in spellings]
    for entry in _CURRENCIES.split(", "):
        pairs += [(one, Unit("money", currency=entry[:3])) for one in entry.split("/")]
        small = ("pence", "penny") if "£" in entry else ("cent", "¢") * ("/$" in entry or "€" in entry)
        pairs += [(one, Unit("money", Fraction(1, 100), entry[:3])) for one in small]
    units: dict[str, tuple[Unit, ...]] = {}
    for spelling, unit in pairs:
        units[spelling] = (*units.get(spelling, ()), unit)
    return units


_UNITS = _units()


@lru_cache(maxsize=1 << 14)
def units_named(name: str) -> tuple[Unit, ...]:
    """What a name may mean. Case counts where it is the meaning, as in "Mb" and "MB", and in a single letter."""
    name = " ".join(name.replace("µ", "μ").split())
    forms = (name, name.lower()) if len(name) > 1 else (name,)
    singulars = (form.removesuffix("s") for form in forms if len(form) > 2)
    return next((_UNITS[form] for form in (*forms, *singulars) if form in _UNITS), ())

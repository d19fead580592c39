"""A table's rows become things, and its cells their attributes."""

import datetime
import json

import pytest

from core_runtime.errors import InputError
from tests.importing.workbooks import saved, workbook

PLANETS = [("Mars", {"moons": "2", "radius": "3389.50"}), ("Venus", {"moons": "0", "radius": "6051.8"})]
OBJECTS = [{"planet": name, **cells} for name, cells in PLANETS]


def things(desk):
    return [(row["lemma"], {cell["name"]: cell["value"] for cell in row["attributes"]}) for row in desk.entries]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "planet,moons,radius\nMars,2,3389.50\nVenus,0,6051.8\n"),
        ("t.csv", "Planets;2024\n\nplanet;moons;radius\nMars ;2;3389.50\nVenus;0; 6051.8\n"),
        ("t.tsv", "\tmoons\tradius\nMars\t2\t3389.50\nVenus\t0\t6051.8\n"),
        ("t.json", json.dumps({"title": "The sky", "planets": OBJECTS})),
        ("t.json", json.dumps([list(OBJECTS[0]), *(list(row.values()) for row in OBJECTS)])),
        ("t.jsonl", "\n".join(map(json.dumps, OBJECTS))),
        ("t.yml", "Mars: {moons: 2, radius: 3389.50}\nVenus: {moons: 0, radius: 6051.8}\n"),
        ("t.xlsx", saved(workbook(Notes=[("Hi",)], Sky=[list(OBJECTS[0]), *(list(row.values()) for row in OBJECTS)]))),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("flags", [{}, {"kind": "table"}])
def test_every_format_gives_the_same_things(desk, name, content, flags):
    assert (desk.run(content, name=name, **flags).kind, things(desk)) == ("table", PLANETS)


@pytest.mark.parametrize(
    ("text", "flags", "names"),
    [
        ("version,codename,release\n1.1,Buzz,1996-06-17\n1.2,Rex,1996-12-12\n", {}, ["Buzz", "Rex"]),
        ("version,codename,release\n1.1,Buzz,1996-06-17\n1.2,Rex,1996-12-12\n", {"term": "version"}, ["1.1", "1.2"]),
        ("maker,name,seats\nAvro,York,56\nShort,Solent,34\n", {}, ["York", "Solent"]),
        ("maker,model,seats\nAvro,York,56\nAvro,Tudor,24\n", {}, ["York", "Tudor"]),
        ("sku,product,price\nA-1,Bun,2\nA-2,Cob,3\n", {}, ["Bun", "Cob"]),
        ("album,label,year\nBlue,Reprise,1971\nHarvest,Warner,1972\n", {}, ["Blue", "Harvest"]),
        ("loan,term,rate\nStarter,5 years,4%\nHome,25 years,3%\n", {}, ["Starter", "Home"]),
        ("city,lat,lon\nRome,41.9,12.5\n", {}, ["Rome"]),
        ("employee,title,floor\nAnn,Clerk,1\nBob,Clerk,2\n", {}, ["Ann", "Bob"]),
    ],
)
def test_name_is_chosen_by_flag_then_header_then_values(desk, text, flags, names):
    desk.run(text, **flags)
    assert [name for name, _ in things(desk)] == names


def test_names_and_cells_stay_as_written(desk):
    rows = 'Heavy Goods Vehicle (HGV),007,retired,**n/a** <b>x</b>,lorry\nWhy not?,1.0,none,"a\nb",\nBread,,-,,\n'
    desk.run("Name,Size,Status,Mark,Aliases\n" + rows)
    assert things(desk) == [
        (
            "Heavy Goods Vehicle (HGV)",
            {"Size": "007", "Status": "retired", "Mark": "**n/a** <b>x</b>", "Aliases": "lorry"},
        ),
        ("Why not?", {"Size": "1.0", "Status": "none", "Mark": "a\nb"}),
        ("Bread", {"Status": "-"}),
    ]
    assert desk.entries[0]["aliases"] == ["Heavy Goods Vehicle", "HGV", "lorry"]


def test_rows_with_one_name_stay_apart_and_keep_their_ids(desk):
    report = desk.run("name,state,people\nSalem,Oregon,175\nSalem,Ohio,12\nSalem,Ohio,12\n")
    assert ([cells["state"] for _, cells in things(desk)], report.merged) == (["Oregon", "Ohio"], 1)
    ids = [entry["id"] for entry in desk.entries]
    desk.run("name,state,people\nSalem,Ohio,13\nSalem,Oregon,175\n")
    assert [entry["id"] for entry in desk.entries] == ids[::-1]


def test_nested_keys_and_lists_are_attributes(desk):
    desk.run("- {name: Mars, size: {radius: 3389}, gases: [CO2, N2], parts: [core, crust]}\n", name="t.yml")
    assert things(desk) == [("Mars", {"size radius": "3389", "gases": "CO2, N2", "parts": "core, crust"})]


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("mmm yyyy", "Mar 2024"),
        (r"[$-809]dddd\,\ d\ mmmm\ yyyy;@", "Friday, 1 March 2024"),
        ("dd/mm/yy", "01/03/24"),
        ("mm-dd-yy", "2024-03-01"),
        ("yyyy-mm-dd h:mm:ss", "2024-03-01"),
    ],
)
def test_date_is_written_as_the_workbook_shows_it(desk, code, shown):
    book = workbook(Ships=[("ship", "launched"), ("Tern", datetime.date(2024, 3, 1))])
    book["Ships"]["B2"].number_format = code
    desk.run(saved(book), name="t.xlsx")
    assert things(desk) == [("Tern", {"launched": shown})]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("name,description,price,weight\nBun,A small loaf.,1.20,50 g\n", "table"),
        ("name,lat,long\nRome,41.9,12.5\n", "table"),
        ("name,value,unit\nGravity,9.8,m/s²\n", "table"),
        ("name,price\nBun,1.20\n", "table"),
        ("country,capital\nPeru,Lima\nCosta Rica,San José\n", "table"),
        ("name,description,owner,updated,version\nBun,A small loaf.,Ann,2020,2\n", "glossary"),
        ("name,description,type,format\nBun,A small loaf.,food,round\n", "glossary"),
        ("name,definition,price,weight\nBun,A small loaf.,1.20,50 g\n", "glossary"),
        ("term,description,price,weight\nBun,A small loaf.,1.20,50 g\n", "glossary"),
        ("name,blurb\nBun,A small loaf.\n", "glossary"),
    ],
)
def test_guess_tells_a_table_from_a_glossary(desk, text, kind):
    assert desk.run(text).kind == kind


def test_glossary_with_unused_columns_points_to_the_flag_that_keeps_them(desk):
    text = "term,definition,price\nBun,A small loaf.,1.20\n"
    assert any("--as table" in line for line in desk.run(text).lines())
    desk.run(text, kind="table")
    assert (desk.entries[0]["gloss"], things(desk)[0][1]["price"]) == ("A small loaf.", "1.20")


@pytest.mark.parametrize(
    "text",
    [
        "Begriff,Erklärung\nWehr,Ein niedriger Damm.\n",
        "thing,blurb\nweir,low dam\nlock,water gate\n",
        "thing,blurb,keeper\nweir,a low dam across a river,Ann\n",
        "Kürzel,Langform\nCPU,Central Processing Unit\n",
        "English,French\nweir,barrage\n",
        "name,def_fr,size\nweir,Barrage,2\n",
        "apple,1.2,red\npear,2,green\n",
    ],
)
def test_sheet_in_doubt_asks_for_a_flag(desk, text):
    with pytest.raises(InputError, match=r"--definition COLUMN.*--as table"):
        desk.run(text)


def test_objects_that_share_no_keys_are_held_to_the_size_limit(desk):
    objects = [{"name": f"n{at}", f"key{at}": 1} for at in range(6000)]
    with pytest.raises(InputError, match="limit of 512 MB"):
        desk.run(json.dumps(objects), name="t.json", kind="table")

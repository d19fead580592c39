"""Questions and answers in sheets, JSON and YAML become passages."""

import json

import pytest

from core_runtime.errors import InputError
from core_runtime.importing.parse.cell_text import plain_text
from tests.importing.workbooks import saved, workbook

LATE, NO, WHERE, HALL = "Can I pay late?", "No. Pay by the first.", "Where are you?", "In the town hall."
BOTH = [(LATE, NO), (WHERE, HALL)]
OBJECTS = [{"question": question, "answer": answer} for question, answer in BOTH]
ROWS = f"{LATE},{NO}\n{WHERE},{HALL}\n"


def passages(desk, *keys):
    return [tuple(row.get(key) for key in keys or ("title", "text")) for row in desk.pack.rows("passages.jsonl")]


def reasons(remarks):
    return [(remark.line, remark.reason) for remark in remarks]


@pytest.mark.parametrize(
    "header",
    [
        "question,answer",
        "Q,A",
        "Question (EN),Answer (EN)",
        "FAQ question,Answer text",
        "Frage,Antwort",
        "title,text",
        "Help centre,2024\n\nQuestions,Answers",
    ],
)
def test_sheet_of_questions_needs_no_flag(desk, header):
    assert desk.run(f"{header}\n{ROWS}").kind == "faq"
    assert passages(desk) == BOTH


@pytest.mark.parametrize(
    "value",
    [
        OBJECTS,
        dict(BOTH),
        [{question: answer} for question, answer in BOTH],
        {question: {"answer": answer} for question, answer in BOTH},
        {"title": "Help", "version": 2, "faqs": OBJECTS},
        {"late": OBJECTS[0], "where": OBJECTS[1]},
        {"en": OBJECTS, "fr": [{"question": "Où ?", "answer": "Ici."}]},
        [{"question": {"en": q, "fr": "Où ?"}, "answer": {"en": a, "fr": "Ici."}} for q, a in BOTH],
        [{"q": LATE, "a": NO}, OBJECTS[1]],
        [["question", "answer"], *BOTH],
        {"question": [LATE, WHERE], "answer": [NO, HALL]},
        {
            "@context": "https://schema.org",
            "@type": "FAQPage",
            "mainEntity": [
                {"@type": "Question", "name": q, "acceptedAnswer": {"@type": "Answer", "text": f"<p>{a}</p>"}}
                for q, a in BOTH
            ],
        },
    ],
)
@pytest.mark.parametrize("flags", [{}, {"kind": "faq"}])
def test_every_shape_of_tree_gives_the_same_passages(desk, value, flags):
    desk.run(json.dumps(value), name="faq.json", **flags)
    assert passages(desk) == BOTH


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("faq.csv", f"category,question,answer\nBilling,{LATE},{NO}\nIT,{WHERE},{HALL}\n"),
        ("faq.yml", f"Billing:\n  {LATE}: {NO}\nIT:\n  {WHERE}: {HALL}\n"),
        ("faq.json", json.dumps([{"name": "Billing", "questions": OBJECTS[:1]}, {"name": "IT", "items": OBJECTS[1:]}])),
        ("faq.xlsx", saved(workbook(Billing=[("Q", "A"), BOTH[0]], IT=[("Q", "A"), BOTH[1]], Readme=[("Hello",)]))),
    ],
    ids=["column", "keys", "groups", "sheets"],
)
def test_category_is_a_heading(desk, name, content):
    desk.run(content, name=name)
    assert passages(desk, "title", "headings") == [(LATE, ["Billing"]), (WHERE, ["IT"])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("faq.csv", f"question,answer\n{LATE},{NO}\nIs late OK?,{NO}\n"),
        ("faq.csv", f"id,question,answer\n7,{LATE},{NO}\n7,Is late OK?,\n"),
        ("faq.csv", f"id,question,answer\n7,{LATE},\n7,Is late OK?,{NO}\n"),
        ("faq.csv", f"id,question,answer\n,{LATE},{NO}\n7,Is late OK?,{NO}\n"),
        ("faq.csv", f"question,alternative questions,answer\n{LATE},Is late OK?,{NO}\n"),
        ("faq.csv", f"questions,answer\n{LATE} | Is late OK?,{NO}\n"),
        ("faq.jsonl", json.dumps({"questions": [LATE, "Is late OK?"], "answer": NO})),
    ],
)
def test_wordings_share_a_passage(desk, name, content):
    report = desk.run(content, name=name)
    assert (passages(desk, "title", "questions", "text"), report.warnings) == ([(LATE, ["Is late OK?"], NO)], ())


def test_report_counts_wordings_on_one_line(desk):
    report = desk.run("id,question,answer\n" + "".join(f"a{n % 2},Wording {n}?,Reply {n % 2}.\n" for n in range(99)))
    assert (passages(desk, "id"), report.rows, report.merged) == ([("a0",), ("a1",)], 99, 97)
    assert len(report.lines()) < 10


def test_id_with_two_answers_keeps_both(desk):
    report = desk.run(f"id,question,answer\n7,{LATE},{NO}\n7,{WHERE},{HALL}\n7,Which hall?,\n")
    assert passages(desk, "id", "text", "questions") == [("7", NO, None), ("where-are-you", HALL, ["Which hall?"])]
    assert [(row.line, row.reason[:30]) for row in report.warnings] == [(3, "the id '7' is in use on line 2")]


def test_question_with_two_answers_keeps_both(desk):
    report = desk.run(f"question,answer\n{LATE},{NO}\n{LATE.lower()},Yes.\n")
    assert passages(desk, "text") == [(NO,), ("Yes.",)]
    assert [(row.line, row.reason[:41]) for row in report.warnings] == [
        (3, "line 2 gives this question another answer")
    ]


def test_rows_with_different_ids_keep_them(desk):
    report = desk.run(f"id,question,answer\n1,{LATE},Yes.\n2,Can I park?,Yes.\n")
    assert passages(desk, "id", "title") == [("1", LATE), ("2", "Can I park?")]
    assert "another id" in report.warnings[0].reason


@pytest.mark.parametrize("answer", ["Yes.", '"No, you cannot."', "Five days."])
def test_bare_answer_does_not_merge_questions(desk, answer):
    report = desk.run(f"question,answer\n{LATE},{answer}\nCan I park?,{answer}\n")
    assert (passages(desk, "title"), report.warnings) == ([(LATE,), ("Can I park?",)], ())


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (
            "See [the **form**](https://x.org/a_b_c).\n\n* Sign\n* Post",
            "See the form (https://x.org/a_b_c).\n\n- Sign\n- Post",
        ),
        (
            '<a href="/f?a=1&amp;b=2">Apply</a>:<ol><li>Sign</li><li>Post</li></ol>',
            "Apply (/f?a=1&b=2):\n1. Sign\n2. Post",
        ),
        ('<ol start="3"><li>Sign<ul><li>in ink</li></ul></li><li>Post</li></ol>', "3. Sign\n- in ink\n4. Post"),
        ('<div class="footer">Call us.</div>', "Call us."),
        ('Write to <a href="mailto:a@x.org">a@x.org</a>.', "Write to a@x.org."),
        ("Call `f[0](x)`.", "Call f[0](x)."),
        ("None", "None"),
    ],
)
def test_answer_keeps_its_lists_and_addresses(desk, answer, text):
    desk.run(json.dumps({LATE: answer}), name="faq.json")
    assert passages(desk, "text") == [(text,)]


def test_rows_that_cannot_be_served_are_skipped(desk):
    rows = f"{LATE},{NO},live,https://x.org,Terms\n{WHERE},,,,\n,{HALL},,,\nOld?,Yes.,retired,,\nNew?,Soon.,draft,,\n"
    report = desk.run("question,answer,status,url,source\n" + rows)
    assert passages(desk, "title", "url", "source") == [(LATE, "https://x.org", "Terms")]
    assert reasons(report.skipped_rows) == [
        (3, "no answer"),
        (4, "no question"),
        (5, "deprecated"),
        (6, "a draft"),
    ]


def test_language_chooses_the_columns(desk):
    with pytest.raises(InputError, match="--language"):
        desk.run("question_fr,answer_fr,owner\nOù ?,Ici.,Ann\n")
    desk.run(f"question_en,answer_en,question_fr,answer_fr\n{WHERE},{HALL},Où ?,Ici.\n", language="fr")
    assert passages(desk) == [("Où ?", "Ici.")]


@pytest.mark.parametrize(
    ("name", "content"), [("f.csv", "x,y,z\nhours,9 to 5,1\n"), ("f.yml", "- {x: hours, y: 9 to 5, z: 1}")]
)
def test_flags_choose_the_columns_of_an_faq(desk, name, content):
    desk.run(content, name=name, kind="faq", term="x", definition="y")
    assert passages(desk) == [("hours", "9 to 5")]


def test_term_flag_alone_still_makes_a_glossary(desk):
    assert desk.run(f"question,answer\n{ROWS}", term="question").kind == "glossary"
    assert [(entry["lemma"], entry["gloss"]) for entry in desk.entries] == BOTH


@pytest.mark.parametrize(
    "value",
    [
        {"question": "A thing that is asked.", "answer": "A thing that is replied.", "weir": "A low dam."},
        {"Q": "The rate of flow.", "A": "The area of a section."},
        [{"term": "weir", "definition": "A low dam.", "faq": OBJECTS}],
        {"water": {"weir": "A low dam.", "lock": "A pair of gates."}, "help": {LATE: NO}},
    ],
)
def test_glossary_that_mentions_questions_is_still_one(desk, value):
    assert desk.run(json.dumps(value), name="terms.json").kind == "glossary"


@pytest.mark.parametrize(
    ("name", "content"), [("d.csv", "title,body\nLeave,Ten days.\n"), ("d.yml", "- {title: Leave, text: Ten days.}")]
)
def test_rows_of_titles_and_texts_can_be_documents(desk, name, content):
    assert desk.run(content, name=name, kind="documents").kind == "documents"
    assert passages(desk) == [("Leave", "Ten days.")]


@pytest.mark.parametrize(
    ("name", "content", "kind", "message"),
    [
        ("t.obo", "[Term]\nid: A:1\nname: weir\n", "faq", "OBO cannot be imported --as faq"),
        ("t.csv", "planet,moons\nMars,2\n", "documents", "no column for the title or the text"),
        ("t.csv", "planet,moons,mass\nMars,2,1\n", "faq", "no column for the question or the answer"),
        ("t.csv", "id,answer,category\na,No.,Billing\n", None, "no column for the question"),
        ("t.csv", ROWS, None, "Add the header row"),
        ("t.csv", f"question,short answer,long answer\n{LATE},No.,{NO}\n", None, "Choose one with --definition"),
        ("t.yml", "weir: A low dam.\n", "table", "holds no rows"),
        ("t.yml", f"{LATE}: {NO}\n", "glossary", "--as faq"),
    ],
)
def test_source_that_is_not_of_its_kind_says_why(desk, name, content, kind, message):
    with pytest.raises(InputError, match=message):
        desk.run(content, name=name, kind=kind)
    assert not desk.folder.exists()


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("1. Ask\n   * By May\n\t- Or June\n2. Sign", "1. Ask\n   - By May\n    - Or June\n2. Sign"),
        ("Bring:\n  - a pen\n  - a form\n    - signed", "Bring:\n- a pen\n- a form\n  - signed"),
    ],
)
def test_nested_list_in_an_answer_keeps_its_depth(written, kept):
    assert plain_text(written, nested=True) == kept

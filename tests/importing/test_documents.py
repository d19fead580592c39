from pathlib import Path

import docx
import pytest

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing import import_glossary
from core_runtime.importing.formats import format_of
from core_runtime.importing.interpret import pages as files
from core_runtime.importing.records import Options
from tests.importing.document_files import SCAN, pdf_file, printed, saved, word_file

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def read(tmp_path):
    def reading(content, name="leave.md", kind="documents"):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return format_of(path).read(path, Options(kind=kind))

    return reading


def texts(reading):
    return {section.title: section.text for section in reading.sections}


def left_out(reading):
    return {one.text: one.reason for one in reading.left_out}


def ids(desk):
    return {row["text"]: row["id"] for row in desk.pack.rows("passages.jsonl")}


def run_folder(desk, pages, **flags):
    folder = desk.workspace.root / "handbook"
    for name, content in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return import_glossary(desk.workspace, folder, "terms", **flags)


def leave_in_word():
    document = docx.Document()
    document.add_heading("Leave", 0)
    document.add_paragraph("Ask first.")
    document.add_heading("Annual", 1)
    document.add_heading("Carry over", 2)
    document.add_paragraph("You must:")
    for text, style in (("Ask", "List Number"), ("in May", "List Bullet 2"), ("Wait", "List Number")):
        document.add_paragraph(text, style)
    table = document.add_table(2, 2)
    for at, text in enumerate(("Years", "Days", "3", "20")):
        table.cell(*divmod(at, 2)).text = text
    return saved(document)


LEAVE = {
    "leave.md": "# Leave\nAsk\nfirst.\n## Annual\n### Carry over\nYou **must**:\n1. Ask\n   * in May\n1. Wait\n\n"
    "Years | Days\n-|-\n3 | 20\n",
    "leave.html": "<h1>Leave</h1><p>Ask first.<h2>Annual</h2><h3>Carry over</h3>You must:<ol><li>Ask<ul><li>in May</ul>"
    "<li>Wait</ol><table><tr><th>Years<th>Days<tr><td>3<td>20</table>",
    "leave.rst": "Leave\n=====\nAsk first.\n\nAnnual\n------\nCarry over\n~~~~~~~~~~\nYou must:\n\n#. Ask\n\n"
    "   * in May\n\n#. Wait\n\n===== ====\nYears Days\n===== ====\n3     20\n===== ====\n",
    "leave.docx": leave_in_word(),
    "leave.pdf": pdf_file(
        printed("Leave", 100, size=20)
        + printed("Ask first.", 130)
        + printed("Annual", 160, size=16)
        + printed("Carry over", 190, size=13)
        + printed("You must:", 210)
        + printed("1. Ask", 230)
        + printed("• in May", 242, left=90)
        + printed("2. Wait", 254)
        + "".join(f"{left} {792 - top} 60 20 re S\n" for left in (70, 130) for top in (295, 315))
        + "".join(printed(*cell, left=left) for *cell, left in (("Years", 290, 72), ("Days", 290, 132)))
        + "".join(printed(*cell, left=left) for *cell, left in (("3", 310, 72), ("20", 310, 132)))
    ),
}


@pytest.mark.parametrize("name", LEAVE)
def test_every_format_gives_the_same_passages(desk, name):
    assert desk.run(LEAVE[name], name=name).kind == "documents"
    assert [(r["id"], r.get("headings"), r["title"], r["text"]) for r in desk.pack.rows("passages.jsonl")] == [
        ("leave", None, "Leave", "Ask first."),
        (
            "leave#carry-over",
            ["Leave", "Annual"],
            "Carry over",
            "You must:\n\n1. Ask\n   - in May\n2. Wait\n\n| Years | Days |\n| 3 | 20 |",
        ),
    ]


def test_long_section_is_split_between_paragraphs_and_keeps_a_list_with_its_lead_in(read):
    items = "\n".join(f"- item {n} {'x' * 80}" for n in range(30))
    parts = read(f"## Rules\n{'a' * 900}\n\n{'b' * 900}\n\nNever:\n\n{items}\n\nThe end.").sections
    assert [(one.id, one.part, one.parts, one.text) for one in parts] == [
        ("leave#rules", 1, 3, f"{'a' * 900}\n\n{'b' * 900}"),
        ("leave#rules~2", 2, 3, f"Never:\n\n{items}"),
        ("leave#rules~3", 3, 3, "The end."),
    ]


def test_ids_survive_edits_and_new_repeats_of_a_heading(desk):
    page = "# Leave\n## Sick\n### Limit\nTen days.\n## Notes\nOne.\n"
    desk.run(page, name="leave.md", kind="documents")
    before = ids(desk)
    more = "# Leave\n## Notes\nZero.\n## Annual\n### Limit\nTwenty.\n"
    desk.run(page.replace("# Leave\n", more).replace("Ten", "Nine"), name="leave.md", kind="documents")
    assert (ids(desk)["Nine days."], ids(desk)["One."]) == (before["Ten days."], before["One."])
    assert (ids(desk)["Twenty."], ids(desk)["Zero."]) == ("leave#annual/limit", "leave#notes.2")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("[form](https://a.org/f), [b](/b), <https://a.org>", "form (https://a.org/f), b, https://a.org"),
        ("[HR](mailto:hr@a.org) or [hr@a.org](mailto:hr@a.org)", "HR (hr@a.org) or hr@a.org"),
        ("7. Ask\n8. Wait", "7. Ask\n8. Wait"),
        ("```\nif a:\n    # *b* {{ c }}\n```", "if a:\n    # *b* {{ c }}"),
        ("Type <your name> ~~ten~~ 2<sup>3</sup>.", "Type <your name> 2^3."),
        ('See [pay]({% page "/pay/" %}) in {% channel "hr" "People" %}.', "See pay in People."),
        ('{% alert %}\nNot you.\n{% endalert %}\n{% image "a.png" "A cat" %}', "Not you."),
        ("A{% comment %}old{% endcomment %} {% raw %}{{ b }}{% endraw %}", "A {{ b }}"),
        ("{% if a %}1{% else %}2{% endif %} {{ site.x }}", "{% if a %}1{% else %}2{% endif %} {{ site.x }}"),
        ('!!! warning "Late"\n    Not paid.\n\nGo.', "Warning: Late\nNot paid.\n\nGo."),
        ("<table><tr><td rowspan=2>A<td>1<tr><td>2</table>", "| A | 1 |\n| A | 2 |"),
    ],
)
def test_markup_becomes_what_a_reader_sees(read, written, shown):
    assert texts(read(written)) == {"leave": shown}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "## Pay\nMonthly.[^1]\n## Tax\nYes.\n\n[^1]: Not\n    interns.\n"),
        ("a.rst", "Pay\n---\nMonthly.\\ [#]_\n\nTax\n---\nYes.\n\n.. [#] Not interns.\n"),
        (
            "a.html",
            '<h2>Pay</h2>Monthly.<a href="#n" role="doc-noteref"><sup>1</sup></a><h2>Tax</h2>Yes.'
            '<footer><ol><li id="n">Not interns.<a href="#r" role="doc-backlink">back</a></ol></footer>',
        ),
        (
            "a.docx",
            word_file(
                "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Pay</w:t></w:r></w:p>"
                '<w:p><w:r><w:t>Monthly.</w:t><w:footnoteReference w:id="7"/></w:r></w:p>'
                "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Tax</w:t></w:r></w:p><w:p><w:r><w:t>Yes.</w:t></w:r></w:p>",
                footnotes='<w:footnote w:id="7"><w:p><w:r><w:t>Not interns.</w:t></w:r></w:p></w:footnote>',
            ),
        ),
    ],
    ids=["md", "rst", "html", "docx"],
)
def test_footnote_goes_with_the_section_that_cites_it(read, name, content):
    assert texts(read(content, name)) == {"Pay": "Monthly.[1]\n\n[1] Not interns.", "Tax": "Yes."}


def test_text_that_is_not_kept_is_reported_with_its_reason(read):
    page = (
        "---\ntitle: Leave\nurl: /l\ntags: [hr]\n---\nAsk. ![A cat](c.png)<!-- old -->\n<nav>Home</nav>\n\n## Later\n"
    )
    reading = read(page)
    assert [(one.title, one.text, one.url) for one in reading.sections] == [("Leave", "Ask.", "/l")]
    assert [(one.line, one.text, one.reason) for one in reading.left_out] == [
        (4, "hr", "front matter"),
        (6, "A cat", "an image"),
        (6, "old", "a comment"),
        (7, "Home", "navigation"),
        (9, "Later", "a heading with no text under it"),
    ]


def test_only_the_main_content_of_a_web_page_is_kept(read):
    reading = read("<div>Log in</div><h1>Pay</h1><main>Monthly.<script>go()</script></main><p>© Us", "a.html")
    assert (texts(reading), set(left_out(reading))) == ({"Pay": "Monthly."}, {"Log in", "go()", "© Us"})


def test_sphinx_directives_keep_their_text_and_include_nothing(read, tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    page = f".. function:: pay(n)\n\n   Calls :func:`tax`.\n\n.. include:: {tmp_path / 'other.txt'}\n"
    reading = read(page, "a.rst")
    assert texts(reading) == {"a": "Function: pay(n)\n\nCalls tax."}
    assert [text.split("::")[0] for text in left_out(reading)] == [".. include"]


def test_rubric_is_a_heading_below_its_section(read):
    reading = read("Leave\n=====\nAsk.\n\nSick\n----\nRest.\n\n.. rubric:: Limit\n\nTen days.\n", "a.rst")
    assert [(*one.headings, one.title, one.text) for one in reading.sections][-1] == (
        "Leave",
        "Sick",
        "Limit",
        "Ten days.",
    )


def test_word_gives_real_numbers_and_accepts_tracked_changes(read):
    levels = [(0, 4, "decimal", "%1."), (1, 1, "lowerLetter", "%1(%2)")]
    level = '<w:lvl w:ilvl="{}"><w:start w:val="{}"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="90">{"".join(level.format(*one) for one in levels)}</w:abstractNum>'
        '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'
    )
    item = '<w:p><w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="90"/></w:numPr></w:pPr>{}</w:p>'
    changed = "<w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins><w:r><w:t>five</w:t></w:r></w:ins>"
    body = "".join(item.format(at, changed) for at in (0, 1, 1, 0))
    reading = read(word_file(body, numbering=numbering), "a.docx")
    assert texts(reading) == {"a": "4. five\n   4(a) five\n   4(b) five\n5. five"}
    assert left_out(reading) == {"ten": "a tracked deletion"}


def test_word_comments_and_headers_are_reported(read):
    document = docx.Document()
    document.add_comment(document.add_paragraph("Ask first.").runs, "Is this so?")
    document.sections[0].header.paragraphs[0].text = "Internal"
    reading = read(saved(document), "a.docx")
    assert texts(reading) == {"a": "Ask first."}
    assert left_out(reading) == {"Is this so?": "a comment", "Internal": "a page header"}


def test_pdf_paragraph_runs_over_a_page_without_its_header_or_number(read):
    lines = ("Staff who resign within a year of the move will", "not keep the grant.")
    pages = [printed("Handbook", 40) + printed(text, 300) + printed(n + 1, 750) for n, text in enumerate(lines)]
    reading = read(pdf_file(*pages), "a.pdf")
    assert (texts(reading), set(left_out(reading))) == ({"a": " ".join(lines)}, {"Handbook", "1", "2"})


def test_pdf_line_of_mostly_smaller_code_stays_in_its_sentence(read):
    first = printed("Staff who move home must send the form by the end of the month to", 300)
    code = printed("the", 312) + printed("relocation-grants", 312, left=90, size=8, code=True)
    assert texts(read(pdf_file(first + code), "a.pdf"))["a"].endswith("of the month to the relocation-grants")


def test_pdf_small_print_is_a_footer_only_if_it_is_outermost_and_not_code(read):
    body = printed("Staff who move home get a grant for it.", 300)
    foot = printed("Not interns.", 756, size=8) + printed("Printed in May", 768, size=8)
    reading = read(pdf_file(body + foot, printed("pay --now", 30, size=8, code=True) + printed("Wait.", 400)), "a.pdf")
    assert set(left_out(reading)) == {"Printed in May"}
    assert texts(reading)["a"].endswith("Not interns.\n\npay --now\n\nWait.")


def test_pdf_table_with_no_rules_keeps_the_row_of_its_longest_cell(read):
    rows = (("Day", "Hours"), ("Wednesday", "6"), ("Friday", "8"))
    page = "".join(printed(a, 300 + 20 * n) + printed(b, 300 + 20 * n, left=133) for n, (a, b) in enumerate(rows))
    assert texts(read(pdf_file(page), "a.pdf")) == {"a": "| Day | Hours |\n| Wednesday | 6 |\n| Friday | 8 |"}


def test_pdf_link_that_runs_over_a_page_shows_its_address_once(read):
    content = pdf_file(printed("Send the claim", 600), printed("form", 200), link="https://a.org/f")
    assert texts(read(content, "a.pdf")) == {"a": "Send the claim form (https://a.org/f)"}


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
UNUSABLE = {
    "scan.pdf": (pdf_file(SCAN), "page 1 is scanned.*OCR"),
    "mixed.pdf": (pdf_file(printed("Ask.", 100), SCAN + printed("2", 750), printed("Wait.", 100)), "page 2 is scanned"),
    "blank.pdf": (pdf_file(""), "no text layer"),
    "locked.pdf": (pdf_file(printed("Ask.", 100), trailer=LOCK), "encrypted"),
    "cut.pdf": (LEAVE["leave.pdf"][:200], "damaged"),
    "cut.docx": (LEAVE["leave.docx"][:900], "damaged"),
    "locked.docx": (b"\xd0\xcf\x11\xe0", "password"),
    "old.doc": (b"\xd0\xcf\x11\xe0", "Save it as .docx"),
    "deep.docx": (word_file("<w:sdt>" * 70 + "</w:sdt>" * 70), "limit of 64 levels"),
    "deep.md": ("> " * 500 + "Hi", "limit of 64 levels"),
    "deep.html": ("<div>" * 500, "limit of 64 levels"),
    "wide.html": (f"<table><tr><td rowspan=999>{'a' * 50_000}{'<tr><td>b' * 999}", "limit of 32 MB"),
    "empty.md": ("# Leave\n", "no text"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_unusable_document_names_its_cause(desk, name):
    with pytest.raises(InputError, match=UNUSABLE[name][1]):
        desk.run(UNUSABLE[name][0], name=name, kind="documents")


@pytest.mark.parametrize("name", ["a.docx", "a.pdf"])
def test_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(limits, "FILE_BYTES", 1 << 20)
    content = pdf_file(" " * (2 << 20)) if name == "a.pdf" else word_file(f"<w:t>{'a' * (2 << 20)}</w:t>")
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read(content, name)


def test_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"core-platform\[documents\]"):
        read(LEAVE["leave.pdf"], "a.pdf")


def test_folder_mixes_formats_and_reports_what_it_cannot_read(desk):
    pages = {"hr/leave.docx": LEAVE["leave.docx"], "pay.md": "You are paid.", "pay.html": "You are taxed."}
    report = run_folder(desk, pages | {"scan.pdf": pdf_file(SCAN), "logo.png": b"x", "site.css": "p {}"})
    assert [(row["id"], row["source"]) for row in desk.pack.rows("passages.jsonl")] == [
        ("hr/leave", "handbook/hr/leave.docx"),
        ("hr/leave#carry-over", "handbook/hr/leave.docx#carry-over"),
        ("pay.html", "handbook/pay.html"),
        ("pay.md", "handbook/pay.md"),
    ]
    reasons = [(row.part, row.reason[:14]) for row in report.skipped_rows]
    assert reasons == [("logo.png", "not a document"), ("scan.pdf", "page 1 is scan")]


FAQS = {
    "numbered.md": "# Help\n## 1. {0}\n{1}\n## 2. {2}\n{3}\n",
    "bold.md": "**{0}**\n{1}\n\n**{2}**\n\n{3}\n",
    "bullets.md": "1. **{0}** {1}\n2. **{2}**\n\n   {3}\n",
    "labels.md": "Q: {0}\nA: {1}\nQ: {2}\nA: {3}\n",
    "bold labels.md": "**Q1:** {0}\n\n**A1:** {1}\n\n**Q2: {2}**\n\nA2: {3}\n",
    "faq.md": "{0}\n\n{1}\n\n{2}\n\n{3}\n",
    "details.md": "<details><summary>{0}</summary>\n\n{1}\n</details>\n<details>\n<summary>{2}</summary>{3}</details>",
    "list.html": "<dl><dt>{0}<dd>{1}<dt>{2}<dd>{3}</dl>",
    "accordion.html": "<h3><button>{0}</button></h3><div hidden>{1}</div><h3><button>{2}</button></h3><p>{3}",
    "list.rst": "{0}\n   {1}\n\n{2}\n   {3}\n",
}


@pytest.mark.parametrize("name", FAQS)
def test_each_layout_of_questions_gives_the_same_answers(read, name):
    reading = read(FAQS[name].format("Can I pay late?", "No.", "Why not?", "It costs."), name, None)
    assert (reading.kind, texts(reading)) == ("faq", {"Can I pay late?": "No.", "Why not?": "It costs."})


def test_page_of_questions_gives_answers_and_no_definition(read):
    reading = read((SAMPLES / "faq.md").read_text(), "18.md", None)
    assert [(one.headings[1:], one.title, one.text) for one in reading.sections] == [
        (("Billing",), "Can I get a refund?", "Yes."),
        (("Billing",), "Do you take cards?", "Yes."),
        (("Security",), "Why is my data unencrypted?", "For speed."),
    ]
    assert not reading.records


def test_answer_is_whole_with_its_subheadings(read):
    answer = f"{'a' * 1500}\n\n{'b' * 1500}"
    reading = read(f"## Can I pay late?\n{answer}\n### Exceptions\nNot in May.\n", kind="faq")
    assert texts(reading) == {"Can I pay late?": f"{answer}\n\nExceptions\n\nNot in May."}


def test_text_after_a_folded_answer_is_no_part_of_it(read):
    page = "<h1>Help</h1><details><summary>Can I?</summary><dl><dt>May<dd>Yes.</dl>Ask.</details><p>Call us."
    assert texts(read(page, "a.html", "faq")) == {"Help": "Call us.", "Can I?": "May\n\nYes.\n\nAsk."}


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("README.md", "# Tern\nTern is a tool.\n## Install\nRun it.\n", "documents"),
        ("a.md", "# Leave\n## Annual leave\nStaff get 25 days.\n## Sick leave\nTell your manager.\n", "documents"),
        ("a.md", "# Payment terms\n## Due date\nThe fee is due in May.\n## Refunds\nWe give none.\n", "documents"),
        ("a.md", "# Travel\n## Flights\nBook early.\n## Can I fly first class?\nNo.\n", "documents"),
        ("a.md", "# Steps\n- **Book** your flight early.\n- **Keep** your receipts.\n", "documents"),
        ("a.html", f"<h1>Pay</h1><p>{'You are paid monthly. ' * 9}<dl><dt>Owner<dd>HR</dl>", "documents"),
        ("a.md", "# Rivers\n## Weir\nA low dam.\n## Lock\nLocks are chambers that lift boats.\n", "glossary"),
        ("a.md", "Weir\n: Holds back water.\n\nLock\n: Lifts boats.\n", "glossary"),
        ("a.md", (SAMPLES / "exclusion.md").read_text(), "glossary"),
    ],
)
def test_page_is_a_glossary_only_if_it_looks_like_one(read, name, text, kind):
    assert read(text, name, None).kind == kind


def test_bold_lines_name_groups_of_bold_questions(read):
    page = "**Billing**\n\n**Can I?**\n\n**No**\n\n**Why?**\n\nCost.\n\n**Data**\n\n**Is it safe?**\n\nYes."
    found = [(*one.headings[1:], one.title, one.text) for one in read(page, kind=None).sections]
    assert found == [("Billing", "Can I?", "No"), ("Billing", "Why?", "Cost."), ("Data", "Is it safe?", "Yes.")]


def test_bold_question_within_an_answer_does_not_cut_it(read):
    page = "## Can I?\nYes.\n\n**In May too?** No.\n## Why?\nCost."
    assert texts(read(page, kind=None)) == {"Can I?": "Yes.\n\nIn May too? No.", "Why?": "Cost."}

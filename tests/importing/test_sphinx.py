import pytest

from core_runtime.errors import InputError
from core_runtime.importing import import_glossary

PAGE = """Harbour words
=============

.. |port| replace:: Dover

.. glossary::
   :sorted:

   quay : Q
   ``wharf``
      A *landing* place at |port| for :term:`ships<ship>`, by `the rules`_ of
      :rfc:`9110` and :class:`~sea.Berth`.

   .. a comment
      of two lines

   mark
      A sign:

      * lateral
      * cardinal

      .. note:: Never a light.

      .. versionadded:: 2.1

      .. chart:: marks.svg

   hulk

   buoy
      A float.
"""


def test_glossary_directive_gives_each_term_its_whole_text(desk):
    report = desk.run(PAGE, name="terms.rst")
    shared = "A landing place at Dover for ships, by the rules of RFC 9110 and Berth."
    assert [(entry["lemma"], entry["gloss"]) for entry in desk.entries] == [
        ("quay", shared),
        ("wharf", shared),
        (
            "mark",
            "A sign:\n\n- lateral\n- cardinal\n\nNote: Never a light.\n\nAdded in version 2.1.\n\nChart: marks.svg",
        ),
        ("buoy", "A float."),
    ]
    assert [(row.line, row.term) for row in report.skipped_rows] == [(29, "hulk")]
    assert [row.line for row in report.warnings] == [2]


def test_another_file_is_never_included(desk, tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    report = desk.run(f"{PAGE}\n      .. include:: {tmp_path / 'other.txt'}\n", name="terms.rst")
    assert (desk.entries[-1]["gloss"], "include" in report.warnings[-1].reason) == ("A float.", True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PAGE + "".join(f"\n{' ' * (7 + n)}deeper\n" for n in range(70)), "limit of 64 levels"),
        (PAGE + "\n      " + "* " * 2000 + "deep\n", "limit of 64 levels"),
        (PAGE + "a" * 10_001, "limit of 10,000 characters"),
        ("Only prose.\n", "no terms in a glossary directive"),
    ],
    ids=["quotes", "bullets", "line", "prose"],
)
def test_unusable_page_names_its_cause(desk, text, cause):
    with pytest.raises(InputError, match=cause):
        desk.run(text, name="t.rst", kind="glossary")


def test_link_shows_the_title_that_it_leads_to_in_another_page(desk):
    (folder := desk.workspace.root / "guide" / "hr").mkdir(parents=True)
    (folder / "p7.rst").write_text("Sick pay\n========\n\nAsk.\n\n.. _sec-2:\n\nForms\n-----\n\nSign them.\n")
    (folder / "p8.md").write_text("# Visits\n\nYou must read {doc}`p7` first.\n")
    (folder.parent / "leave.rst").write_text("Leave\n=====\n\nSee :doc:`/hr/p7`, :doc:`hr/p8` and :ref:`sec-2`.\n")
    report = import_glossary(desk.workspace, folder.parent, "terms")
    texts = {row["title"]: row["text"] for row in desk.pack.rows("passages.jsonl")}
    assert (texts["Leave"], texts["Visits"]) == ("See Sick pay, Visits and Forms.", "You must read Sick pay first.")
    assert report.text.is_complete

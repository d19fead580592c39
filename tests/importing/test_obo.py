HEADER = 'format-version: 1.2\ndefault-namespace: plant_anatomy\nsynonymtypedef: ES "Spanish synonym" EXACT\n'
ORGANS = "[Term]\nid: P:1\nname: organ\n[Term]\nid: P:2\nname: shoot\nalt_id: P:20\n[Term]\nid: P:3\nname: root\n"


def leaf(desk, *clauses):
    return desk.run(HEADER + ORGANS + "\n".join(["[Term]", "id: P:4", "name: leaf", *clauses]), name="terms.obo")


def test_only_exact_english_synonyms_become_aliases(desk):
    leaf(
        desk,
        'synonym: "foliage leaf (exact)" EXACT []',
        'exact_synonym: "phyllome" []',
        'synonym: "leaves (exact, plural)" EXACT []',
        'synonym: "needle" NARROW []',
        'synonym: "frond" []',
        'synonym: "hoja" EXACT ES []',
    )
    assert desk.entries[3]["aliases"] == ["foliage leaf", "leaves", "phyllome"]
    assert desk.entries[3]["plural"] == "leaves"


def test_gloss_is_unescaped_and_stripped_of_references_and_comments(desk):
    leaf(desk, r'def: "A \"flat\" organ! It is {green}\, mostly." [ISBN:1 "a book"] {by="x"} ! checked')
    assert desk.entries[3] == {
        "id": "P:4",
        "lemma": "leaf",
        "gloss": 'A "flat" organ! It is {green}, mostly.',
        "semantic_domains": ["plant anatomy"],
        "source": "terms.obo, entry P:4",
    }


def test_gloss_loses_its_html_tags(desk):
    leaf(desk, 'def: "An organ, as in <i>Carex</i>." []')
    assert desk.entries[3]["gloss"] == "An organ, as in Carex."


def test_only_is_a_part_of_and_disjointness_become_facts(desk):
    leaf(
        desk,
        'is_a: P:1 {source="x"} ! organ',
        "relationship: BFO:0000050 P:20",
        "disjoint_from: P:3",
        "relationship: has_part P:3",
        'relationship: part_of P:1 {gci_relation="part_of", gci_filler="T:1"}',
        "[Typedef]\nid: has_part\nname: has part",
    )
    assert desk.facts == [("P:4", "is_a", "P:1"), ("P:4", "disjoint_with", "P:3"), ("P:4", "part_of", "P:2")]
    assert len(desk.entries) == 4


def test_obsolete_term_is_skipped_and_reported(desk):
    report = leaf(desk, "is_obsolete: true", "replaced_by: P:1")
    assert [(row.line, row.term, row.reason) for row in report.skipped_rows] == [
        (14, "leaf", "obsolete, replaced by P:1")
    ]
    assert [entry["lemma"] for entry in desk.entries] == ["organ", "shoot", "root"]


def test_bad_line_is_reported_and_the_rest_is_imported(desk):
    report = leaf(desk, "stray words", "creation_date: 3 May", "def: unquoted", "is_a: X:9")
    assert (report.imported, [row.term for row in report.missing_parents]) == (4, ["leaf"])
    assert [row.line for row in report.warnings if "left out" in row.reason] == [14, 17]


def test_withdrawn_disjointness_is_removed_but_one_added_by_hand_stays(desk):
    leaf(desk, "disjoint_from: P:3")
    with (desk.folder / "facts.jsonl").open("a") as facts:
        facts.write('{"subject": "P:2", "relation": "disjoint_with", "object": "P:3", "source": "a botanist"}\n')
    leaf(desk)
    assert desk.facts == [("P:2", "disjoint_with", "P:3")]

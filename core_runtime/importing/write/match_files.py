"""What an import adds to a pack for free wording: its labels, its encoder's pin, and the vectors of its texts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core_runtime.assistant.english.terms import counted
from core_runtime.assistant.knowledge.labels import LABELS
from core_runtime.assistant.knowledge.linker import VECTORS
from core_runtime.errors import EncoderError, InputError, nearest
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.records import Options, SourceKind
from core_runtime.importing.write.builder import Built
from core_runtime.importing.write.destination import Destination
from core_runtime.models.encoder_files import DEFAULT_PIN, missing_libraries
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import build_pack
from core_runtime.packs.models.knowledge import EncoderPin
from core_runtime.workspace.csv_files import prompt_rows
from core_runtime.workspace.json_files import read_json_lines

JsonRows = list[dict[str, Any]]
_RECOMMENDED = (
    f"Matching is by words alone. To match by meaning too, import again with --encoder {DEFAULT_PIN['name']}, "
    "which needs the extra core-platform[encoder]."
)
_PROMPT, _ANSWER, _SAMPLED = "prompt", "answered_by", "sampled"
_FLAGS = {"": True, "true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MOST_FAULTS = 10


@dataclass(frozen=True, slots=True)
class MatchFiles:
    """`settings` are keys for the manifest, and None removes one. `embedded` counts the newly computed vectors."""

    settings: Mapping[str, Any]
    labels: JsonRows
    vectors: JsonRows
    embedded: int
    notes: Sequence[str]


def match_files(pack: Destination, built: Built, options: Options, kind: SourceKind) -> MatchFiles:
    """A file of labels replaces the labels that came from a file. Any other label is kept."""
    settings: dict[str, Any] = {}
    if options.max_wrong is not None:
        if not 0 < options.max_wrong < 1:
            raise InputError(f"--max-wrong is {options.max_wrong:g}. Give a rate between 0 and 1: 0.05 for 5%.")
        settings["max_wrong"] = options.max_wrong
    ids = {row["id"] for row in (*built.entries, *built.passages)}
    labels, notes = pack.rows[LABELS], []
    if options.labels:
        labels = [*_read_labels(options.labels, pack.id, ids), *(row for row in labels if not row.get("source"))]
    named = dict.fromkeys((row.get("answered_by") or "").removeprefix(f"{pack.id}:") for row in labels)
    if gone := [name for name in named if name and name not in ids]:
        notes.append(
            f"check labels.jsonl: it names {counted(len(gone), 'row')} that the source no longer has, such as "
            f"'{gone[0]}'. Ratification fails until those labels are corrected or removed."
        )
    if labels:
        notes.append(f"Labels: {len(labels):,}. `core ratify` says whether they earn a licence to match.")
    rows = {"entries": built.entries, "passages": built.passages, "labels": labels}
    try:
        if not (pin := _chosen_encoder(pack, options, kind)):
            is_advised = not options.no_encoder and any("entry" not in row for row in built.passages)
            return MatchFiles(settings | {"encoder": None}, labels, [], 0, notes + [_RECOMMENDED] * is_advised)
        vectors, embedded = _vectors({"pack_id": pack.id, "encoder": pin}, rows, pack.rows[VECTORS])
    except EncoderError as error:
        raise EncoderError(f"{error} To match by words alone, import with --no-encoder.") from error
    notes.append(
        f"Encoder: {pin['name']} ({pin['sha256'][:12]}); embedded {embedded:,} of {counted(len(vectors), 'text')}."
    )
    return MatchFiles(settings | {"encoder": pin}, labels, vectors, embedded, notes)


def _chosen_encoder(pack: Destination, options: Options, kind: SourceKind) -> Mapping[str, Any] | None:
    """The pin that a flag asks for. Without one, a pack keeps its choice, and new prose gets the default."""
    if options.no_encoder:
        if options.encoder is not None:
            raise InputError("--encoder and --no-encoder ask for opposite things. Leave out one.")
        return None
    if options.encoder is not None:
        from core_runtime.assistant.matching.encoder import pin_encoder

        return pin_encoder(options.encoder).model_dump(exclude_defaults=True, mode="json")
    if pack.manifest:
        return pack.manifest.get("encoder")
    return DEFAULT_PIN if kind in ("documents", "faq") and not missing_libraries() else None


def _vectors(header: Mapping[str, Any], rows: Mapping[str, JsonRows], earlier: JsonRows) -> tuple[JsonRows, int]:
    """A vector for each text that is searched and for each label, and how many of them are new."""
    from core_runtime.assistant.matching.documents import documents_of
    from core_runtime.assistant.matching.encoder import check_encoder, open_encoder
    from core_runtime.assistant.matching.vectors import vector_key, vector_row

    pack = build_pack(KNOWLEDGE, header, **rows)
    pin: EncoderPin = pack.model.encoder
    check_encoder(pin)
    texts = [
        (text, is_passage)
        for one in documents_of(pack)
        for is_passage, own in ((True, one.encoded_texts()), (False, (one.title, *one.wordings)))
        for text in own
    ]
    texts += [(row["prompt"], False) for row in rows["labels"]]
    keys = {vector_key(pin, text, is_passage=is_passage): (text, is_passage) for text, is_passage in texts}
    kept, encoder = {row["key"]: row for row in earlier}, open_encoder(pin)
    vectors = [
        kept.get(key) or vector_row(key, encoder.encode(text, is_passage=is_passage))
        for key, (text, is_passage) in keys.items()
    ]
    return vectors, len(keys.keys() - kept.keys())


def _read_labels(path: Path, pack_id: str, ids: Collection[str]) -> list[dict[str, Any]]:
    """The rows for `labels.jsonl`. Raises for a label that names no row in `ids`."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file of labels. Check the path.")
    rows, faults = [], []
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    for line, cells in _json_rows(path) if is_json else prompt_rows(path, f"{_PROMPT},{_ANSWER}"):
        if _ANSWER not in cells:
            raise InputError(f"{path}:1: has no header with the columns {_PROMPT} and {_ANSWER}. Add one.")
        prompt, name, flag = (tidy(cells.get(key, "")) for key in (_PROMPT, _ANSWER, _SAMPLED))
        name = name if name in ids else name.removeprefix(f"{pack_id}:")
        if not prompt:
            faults.append(f"{path}:{line}: has no prompt. Write the question, or remove the row.")
        elif name and name not in ids:
            advice = nearest(name, ids) if len(faults) < _MOST_FAULTS else ""
            faults.append(f"{path}:{line}: '{name}' is no row's id; leave it empty if nothing answers. {advice}")
        elif flag.lower() not in _FLAGS:
            faults.append(f"{path}:{line}: sampled is '{flag}'. Write true or false.")
        else:
            picked = {} if _FLAGS[flag.lower()] else {_SAMPLED: False}
            rows.append({_PROMPT: prompt, _ANSWER: name, **picked, "source": path.name})
    if faults:
        more = [f"{len(faults) - _MOST_FAULTS:,} more labels have faults."] if faults[_MOST_FAULTS:] else []
        raise InputError("\n".join([*faults[:_MOST_FAULTS], *more]))
    if not rows:
        raise InputError(f"{path}: holds no label. Give a {_PROMPT} and its {_ANSWER} on each row.")
    return rows


def _json_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    for document in read_json_lines(path):
        row = document.value
        if not isinstance(row, dict) or not {_PROMPT, _ANSWER} <= row.keys():
            raise InputError(f'{document.place()}: a label is {{"{_PROMPT}": "...", "{_ANSWER}": "an id, or empty"}}.')
        if nested := [key for key in (_PROMPT, _ANSWER) if isinstance(row[key], list | dict)]:
            raise InputError(f"{document.place()}: {nested[0]} is not text. Write one, in double quotes.")
        yield document.first_line, {key: "" if value is None else str(value) for key, value in row.items()}

"""An outside target's diff, as lines, JSON and Markdown."""

from collections.abc import Iterator

from core_pipelines.cli.results import rate_lines
from core_runtime.lifecycle.outside.diff import ChangedCase, TargetDiff
from core_runtime.releases.diff.markdown import as_text, fitting

_SHOWN, _QUOTED, _SECTION_CHARACTERS = 10, 300, 15_000


def diff_json(diff: TargetDiff) -> dict[str, object]:
    about: dict[str, object] = {
        "target": diff.name,
        "against": diff.against,
        "before": diff.before_run,
        "after": diff.after_run,
    }
    answers = {
        group: [{"before": one.before and one.before.columns, "after": one.after.columns} for one in own]
        for group, own in diff.groups.items()
    }
    about |= {"p_two_sided": diff.two_sided, "notes": diff.notes} if diff.reverse else {}
    counts = {group: len(own) for group, own in diff.groups.items()}
    return about | {"blocked": diff.regressed, "paired": diff.paired._asdict(), "counts": counts, "answers": answers}


def diff_lines(diff: TargetDiff, *, unfold: bool) -> Iterator[str]:
    yield f"Target {diff.name}. {diff.summary}"
    for group, own in diff.groups.items():
        shown = own if unfold else own[:_SHOWN]
        yield from ("", f"{diff.titles[group]} ({len(own):,})") if own else ()
        for one in shown:
            yield from rate_lines(one.after)
            if one.before:
                label = f"{diff.against if diff.reverse else 'was'}:"
                yield f"         {label:<6} {' '.join(one.before.shown.surface.split())[:_QUOTED]}"
        if len(shown) < len(own):
            yield f"  … and {len(own) - len(shown):,} more, which --all lists."


def diff_markdown(diff: TargetDiff) -> str:
    lines = [f"## Target {as_text(diff.name)}", "", as_text(diff.summary)]
    for group, own in diff.groups.items():
        items = fitting(map(_item, own), len(own), _SECTION_CHARACTERS)
        lines += ["", f"### {as_text(diff.titles[group])} ({len(own):,})", "", *items] if own else []
    return "\n".join(lines)


def _item(change: ChangedCase) -> str:
    now = change.after.shown
    was = f"<del>{as_text(change.before.shown.surface[:_QUOTED])}</del><br>" if change.before else ""
    context = as_text(f"{now.lane}/{now.case_id}: {now.outcome}. {now.detail}")
    return f"- <b>{as_text(now.prompt)}</b><br>{was}<ins>{as_text(now.surface[:_QUOTED])}</ins><br><sub>{context}</sub>"

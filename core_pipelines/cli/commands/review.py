"""`core review`: what each action takes. The modules that do the work are imported only when one runs."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import AsJson, collect_traffic, pulled_workspace, workspace_of
from core_pipelines.cli.typer_overrides import Actions
from core_runtime.errors import InputError
from core_runtime.workspace.paths import Workspace

if TYPE_CHECKING:
    from core_runtime.evaluation.outside.last_word import Ruling

_SUMMARY = "Decide corrections, close gaps, label traffic, and overrule the judge."
_NOTE = "With no action, this is `list`. A decision writes into the working packs, and is served once it is promoted."
review = typer.Typer(cls=Actions, short_help=_SUMMARY, help=f"{_SUMMARY}\n\n{_NOTE}")

Id = Annotated[str, typer.Argument(metavar="ID", help="Its id as listed, or the start of that.")]
All = Annotated[bool, typer.Option("--all", help="List what was decided too.")]
By = Annotated[str | None, typer.Option("--reviewer", metavar="NAME", help="Default: your account's name.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why, for the record.", show_default=False)]
TextOption = Annotated[str, typer.Option("--text", metavar="TEXT", help="The words to serve.")]
Source = Annotated[str, typer.Option(metavar="TEXT", help="Where the answer is from.", show_default=False)]
RowOption = Annotated[str, typer.Option(metavar="ID", help="The entry or passage that answers.")]
Prompt = Annotated[str | None, typer.Option(metavar="TEXT", help="Write this in place of what was asked.")]
Also = Annotated[list[str] | None, typer.Option(metavar="ID", help="Another wording of the gap. Repeat it.")]
PackOption = Annotated[str | None, typer.Option(metavar="ID", help="The pack that is being labelled.")]
Seen = Annotated[str | None, typer.Option(metavar="TEXT", help="Its text, state or verdict as you read it.")]
Anyway = Annotated[bool, typer.Option("--anyway", help="Write it although it conflicts with the packs.")]
Limit = Annotated[int, typer.Option(min=1, max=200, metavar="N", help="List this many.")]


def _workspace(context: typer.Context) -> Workspace:
    from core_runtime.workspace.lock import is_busy

    workspace = pulled_workspace(context, or_cached=True)
    collect_traffic(workspace)
    if "item" in context.params and is_busy(workspace):
        print("Waiting for the run or import that holds the workspace.", file=sys.stderr)
    return workspace


@review.command("list")
def list_(context: typer.Context, everything: All = False, as_json: AsJson = False) -> None:
    """List the corrections that wait for review."""
    from core_pipelines.cli.proposal_review import show_queue

    show_queue(_workspace(context), everything=everything, as_json=as_json)


@review.command()
def accept(
    context: typer.Context, item: Id, seen: Seen = None, anyway: Anyway = False, by: By = None, as_json: AsJson = False
) -> None:
    """Write a correction into the packs."""
    from core_pipelines.cli.proposal_review import decide
    from core_runtime.review import proposals

    decide(proposals.accept, _workspace(context), item, by, seen, anyway, as_json=as_json)


@review.command()
def reject(context: typer.Context, item: Id, reason: Reason = "", by: By = None, as_json: AsJson = False) -> None:
    """Turn a correction down."""
    from core_pipelines.cli.proposal_review import decide
    from core_runtime.review import proposals

    decide(proposals.reject, _workspace(context), item, by, reason, as_json=as_json)


@review.command()
def edit(
    context: typer.Context,
    item: Id,
    text: TextOption,
    replacing: Annotated[str | None, typer.Option(metavar="TEXT", help="A colleague's edit, as listed.")] = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Reword a correction that is pending."""
    from core_pipelines.cli.proposal_review import decide
    from core_runtime.review import proposals

    decide(proposals.edit, _workspace(context), item, text, by, replacing, as_json=as_json)


@review.command()
def withdraw(context: typer.Context, item: Id, reason: Reason = "", by: By = None, as_json: AsJson = False) -> None:
    """Take an accepted correction out of the packs."""
    from core_pipelines.cli.proposal_review import decide
    from core_runtime.review import proposals

    decide(proposals.withdraw, _workspace(context), item, by, reason, as_json=as_json)


@review.command()
def gaps(context: typer.Context, everything: All = False, limit: Limit = 20, as_json: AsJson = False) -> None:
    """List the questions that got no good answer."""
    from core_pipelines.cli.question_review import show_gaps

    show_gaps(_workspace(context), limit, everything=everything, as_json=as_json)


@review.command()
def link(
    context: typer.Context,
    item: Id,
    row: RowOption,
    prompt: Prompt = None,
    also: Also = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Close a gap with a row that the packs hold."""
    from core_pipelines.cli.question_review import decide, wordings
    from core_runtime.review import gap_review

    workspace = _workspace(context)
    decide(gap_review.link, workspace, wordings(workspace, item, prompt, also), row, by, as_json=as_json)


@review.command()
def answer(
    context: typer.Context,
    item: Id,
    text: TextOption,
    source: Source = "",
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The heading that askers see.")] = None,
    anyway: Anyway = False,
    prompt: Prompt = None,
    also: Also = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Close a gap with a new answer."""
    from core_pipelines.cli.question_review import decide, wordings
    from core_runtime.review import gap_review

    chosen = wordings(workspace := _workspace(context), item, prompt, also)
    decide(gap_review.write_answer, workspace, chosen, text, by, source, title, anyway, as_json=as_json)


@review.command()
def out_of_scope(
    context: typer.Context, item: Id, prompt: Prompt = None, also: Also = None, by: By = None, as_json: AsJson = False
) -> None:
    """Close a gap as not for this assistant."""
    from core_pipelines.cli.question_review import decide, wordings
    from core_runtime.review import gap_review

    workspace = _workspace(context)
    decide(gap_review.mark_out_of_scope, workspace, wordings(workspace, item, prompt, also), by, as_json=as_json)


@review.command()
def dismiss(context: typer.Context, item: Id, also: Also = None, by: By = None, as_json: AsJson = False) -> None:
    """Close a gap with no change to the packs."""
    from core_pipelines.cli.question_review import decide, wordings
    from core_runtime.review import gap_review

    workspace = _workspace(context)
    decide(gap_review.dismiss, workspace, wordings(workspace, item, None, also), by, as_json=as_json)


@review.command()
def sample(context: typer.Context, pack: PackOption = None, limit: Limit = 20, as_json: AsJson = False) -> None:
    """List the next questions to label."""
    from core_pipelines.cli.question_review import show_sample

    show_sample(_workspace(context), pack, limit, as_json=as_json)


@review.command()
def label(
    context: typer.Context,
    item: Id,
    row: RowOption,
    prompt: Prompt = None,
    pack: PackOption = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Say which row answers a sampled question.

    Give --row "" if none does.
    """
    from core_pipelines.cli.question_review import decide, give_label

    decide(give_label, _workspace(context), item, row, prompt, pack, by, as_json=as_json)


@review.command()
def unlabel(
    context: typer.Context, item: Id, seen: Seen = None, pack: PackOption = None, by: By = None, as_json: AsJson = False
) -> None:
    """Remove a label, or a decision on a gap."""
    from core_pipelines.cli.question_review import decide
    from core_runtime.review import decisions

    states = [seen] if seen else None
    decide(decisions.withdraw, _workspace(context), item, pack, states, by, as_json=as_json, did="Removed from")


@review.command()
def answers(
    context: typer.Context,
    target: Annotated[str, typer.Option(metavar="NAME", help="A target in core.toml.", show_default=False)],
    everything: All = False,
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """List a target's answers to read, and then a random sample."""
    from core_pipelines.cli.answer_review import show_answers

    show_answers(workspace_of(context), target, limit, everything=everything, as_json=as_json)


@review.command()
def verdict(
    context: typer.Context,
    item: Id,
    faithful: Annotated[bool, typer.Option("--faithful", help="The evidence supports the answer.")] = False,
    unfaithful: Annotated[bool, typer.Option("--unfaithful", help="It does not.")] = False,
    unfair: Annotated[bool, typer.Option("--unfair", help="Set the case aside. It needs --reason.")] = False,
    withdrawn: Annotated[bool, typer.Option("--withdraw", help="Take the verdict back.")] = False,
    seen: Seen = None,
    reason: Reason = "",
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Have the last word on a target's answer, or on its case."""
    from core_pipelines.cli.answer_review import decide

    if faithful + unfaithful + unfair + withdrawn != 1:
        raise InputError("Give one of --faithful, --unfaithful, --unfair and --withdraw.")
    ruling: Ruling | None = "faithful" if faithful else "unfaithful" if unfaithful else "unfair" if unfair else None
    decide(_workspace(context), item, ruling, reason, by, seen, as_json=as_json)

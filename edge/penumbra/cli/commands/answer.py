"""`penumbra answer`."""

from pathlib import Path

import click

from penumbra.cli.shell import broker_from, broker_options, named, nodes_on, report
from penumbra.common.errors import InputError


@click.command("answer")
@click.argument("node")
@click.argument("answer", type=click.Choice(["yes", "no"], case_sensitive=False))
@click.argument("question", required=False)
@click.option("--by", metavar="NAME", help="Who is answering.")
@broker_options
def command(
    node: str,
    answer: str,
    question: str | None,
    by: str | None,
    broker: str | None,
    config: Path | None,
) -> None:
    """Answer a question that NODE has asked. QUESTION is needed only if several are open."""
    from penumbra.link.survey import ask

    with nodes_on(broker_from(config, broker)) as (connection, nodes):
        status = named(node, nodes).status
        open_ids = [each.question for each in status.questions] if status else []
        if question is None and len(open_ids) != 1:
            raise InputError(
                f"{node} has {len(open_ids) or 'no'} open questions",
                "Name one that 'penumbra status' lists",
            )
        question = question or open_ids[0]
        fields = {"command": "answer", "question": question, "answer": answer, "by": by}
        results = ask(connection, "command", {node: fields})
    report(results, f"{question} answered with {answer}")

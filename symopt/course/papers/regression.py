"""A worked linear regression on a table of data."""

from __future__ import annotations

from pathlib import Path

from symopt.api.methods import fit
from symopt.course.papers.worked import JSON_VERSION, Worked, write
from symopt.evidence import InputError, Undecided, say
from symopt.notation.prose import plain
from symopt.render import document, formats

LOSSES = {"l2": "squares", "l1": "absolute error"}


def fitted(data: Path, target: str, loss: str, out: Path | None, with_steps: bool) -> Worked:
    """`with_steps` says that the user will see the working, and so needs no note of what is in it."""
    figures = formats.check_format(out) if out else None
    result = fit(data, target, loss)
    if isinstance(result, Undecided):
        raise InputError(f"{data}: {plain(result.reason)}; rescale the columns")
    part = document.Part(
        loss,
        document.paragraph(say("Fit #1 by least #2.", result.target, LOSSES[loss])),
        passages=tuple(map(document.passage, result.steps)),
        answer=document.text_of(result.answer),
        figure=document.Figure(
            figures,
            result.plot().content(figures),
            document.text_of("the fits by least squares and by least absolute error."),
        )
        if figures
        else None,
    )
    worked = document.Document("Linear regression" if out else "", (document.Exercise(data.name, (), (part,)),))
    notes = write(worked, out) if out else []
    if result.dependent and not with_steps:
        names = ", ".join(result.dependent)
        notes.append(f"These columns depend on the ones before them, so their weights are set to 0: {names}")
    json = {
        "version": JSON_VERSION,
        "weights": result.weights,
        "loss": result.loss,
        "norm": loss,
        "exact": {name: str(weight) for name, weight in result.exact.items()} if result.exact else None,
        "dependent": list(result.dependent),
        "unique": result.unique,
    }
    return Worked(worked, json, notes)

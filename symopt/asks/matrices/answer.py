"""`answer`, where the exercise's arrays are letters."""

from __future__ import annotations

from symopt.asks.answer import AuthorsAnswer
from symopt.asks.authored_keys import is_word
from symopt.asks.matrices.base import formula_question
from symopt.asks.matrices.subject import MatrixFunction
from symopt.asks.subjects import Subject
from symopt.evidence import InputError, Unsettled
from symopt.grading.keys import Key
from symopt.notation import tree as t
from symopt.notation.filling import filled_in
from symopt.notation.prose import plain
from symopt.notation.statement import read_as_author
from symopt.reals.compare.matrices import key_value
from symopt.reals.instances import instances


class AnswerInLetters(AuthorsAnswer):
    about_a = MatrixFunction

    def _key(self, subject: Subject) -> Key:
        """A key that is a word, or holds none of the letters, is as in any other exercise."""
        assert isinstance(subject, MatrixFunction)
        model = subject.model
        try:
            typed = filled_in(read_as_author(str(self.given), model.authors_words), subject.given)
        except InputError:
            return super()._key(subject)
        used = {model.dimensions.array(name.partition("_")[0]) for name in t.names(typed)} | t.names(typed)
        is_formula = self.kind in (None, "expression", "vector", "matrix") and used & {*model.names, "I", "ones"}
        if not is_formula or (self.kind is None and is_word(str(self.given), subject.names)):
            return super()._key(subject)
        try:
            tree = model.read(str(self.given))
            formula = model.expanded(tree)
            if strays := {*map(model.dimensions.array, t.names(formula))} - model.names:
                raise InputError(f"{min(strays)} is not a letter of the exercise: add it to shapes")
            if all(key_value(formula, instance) is None for instance in instances(model)):
                raise InputError("it has no value on data that meet the assumptions")
        except Unsettled as error:
            raise InputError(f"key: {plain(error.reason)}") from None
        except InputError as error:
            raise error.within("key") from None
        return Key(formula_question(subject, either_way=self.kind == "vector"), tree)

"""Runs ordinary Python on Z3's real numbers, once down every branch."""

import operator
from fractions import Fraction

import z3


class Path:
    """The choices made so far, and the facts that follow from them."""

    def __init__(self, choices):
        self.choices, self.taken, self.facts, self.untried = choices, [], [], []

    def choose(self, condition):
        depth = len(self.taken)
        if depth < len(self.choices):
            choice = self.choices[depth]
        else:
            choice = counterexample(*self.facts, condition) is not None
            if choice and counterexample(*self.facts, z3.Not(condition)) is not None:
                self.untried.append([*self.taken, False])
        self.taken.append(choice)
        self.facts.append(condition if choice else z3.Not(condition))
        return choice


def term(value):
    return (
        value.term
        if isinstance(value, Number)
        else z3.RealVal(Fraction(value).limit_denominator(10_000))
    )


def _arithmetic(apply, swapped=False):
    def method(self, other):
        terms = self.term, term(other)
        return Number(apply(*terms[:: -1 if swapped else 1]), self.path)

    return method


def _comparison(apply):
    return lambda self, other: self.path.choose(apply(self.term, term(other)))


class Number:
    def __init__(self, expression, path):
        self.term, self.path = expression, path

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, swapped=True)
    __truediv__ = _arithmetic(operator.truediv)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    @property
    def real(self):
        return self

    def __neg__(self):
        return self * -1

    def __abs__(self):
        return self if self >= 0 else -self

    def __pow__(self, exponent):
        assert exponent == 0.5
        root = z3.Real(f"root{len(self.path.facts)}")
        self.path.facts += [root >= 0, root * root == self.term]
        return Number(root, self.path)


def outcomes(function, *arguments):
    """Yields the facts and the result of each way through a function that can happen."""
    pending = [[]]
    while pending:
        path = Path(pending.pop())
        result = function(*(Number(each, path) for each in arguments))
        pending += path.untried
        yield path.facts, term(result)


def counterexample(*facts):
    """Values for which all the facts hold; None if it is proved that there are none."""
    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=30_000)
    solver.add(*facts)
    verdict = solver.check()
    assert verdict != z3.unknown
    return solver.model() if verdict == z3.sat else None

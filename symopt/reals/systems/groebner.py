"""Polynomial systems with rational coefficients, by Groebner bases."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mpoly_ctx, fmpz_mpoly_vec
from sympy import Expr, Symbol

from symopt.evidence import Unsettled
from symopt.reals.bounds import balls
from symopt.reals.exact import algebraic
from symopt.reals.exact.implicit_numbers import evaluator
from symopt.reals.exact.polynomials import Polynomial, Ring

LIMITS = (150, 1500, 6000)  # polynomials in the basis, terms in one, and bits in a coefficient
MOST_SOLUTIONS = 260  # complex ones too
Monomial = tuple[int, ...]


def _divides(a: Monomial, b: Monomial) -> bool:
    return all(m <= n for m, n in zip(a, b, strict=True))


@dataclass
class Ideal:
    """The consequences of some equations, with all kernels taken as unknowns."""

    ring: Ring
    basis: list[Polynomial]

    @classmethod
    def of(cls, equations: list[Expr], unknowns: list[Symbol], others: tuple[Expr, ...] = ()) -> Ideal:
        ring = Ring([*equations, *others], unknowns)
        return cls(ring, []).including([ring.ratio(equation)[0] for equation in equations])

    def including(self, more: list[Polynomial]) -> Ideal:
        context = self.ring.context
        whole = fmpz_mpoly_ctx.from_context(context)

        def cleared(polynomial: Polynomial) -> Any:
            content = fmpq(0)
            for coefficient in polynomial.coeffs():
                content = content.gcd(coefficient)
            return whole.from_dict({powers: (c / content).p for powers, c in polynomial.terms()})

        generators = fmpz_mpoly_vec([cleared(p) for p in self.basis + more if not p.is_zero()], whole)
        basis, finished = generators.buchberger_naive(limits=LIMITS)
        if not finished:
            raise Unsettled("the system of equations is too large to solve exactly")
        return Ideal(self.ring, [context.from_dict(p.to_dict()) for p in basis.autoreduction()])  # type: ignore[attr-defined]

    @property
    def is_everything(self) -> bool:
        """Whether 1 = 0 follows, so that there is no solution."""
        return any(polynomial.is_constant() for polynomial in self.basis)

    def remainder(self, polynomial: Polynomial) -> Polynomial:
        while True:
            before = polynomial
            for divisor in self.basis:
                polynomial = polynomial % divisor
            if polynomial == before:
                return polynomial

    def standard_monomials(self) -> list[Monomial] | None:
        """One for each complex solution, counted with multiplicity; None if there are infinitely many."""
        leading = [tuple(map(int, polynomial.monomial(0))) for polynomial in self.basis]
        count = self.ring.context.nvars()
        if not all(any(sum(powers) == powers[i] for powers in leading) for i in range(count)):
            return None
        found = [] if self.is_everything else [(0,) * count]
        for powers in found:  # grows as it goes
            for i in range(count):
                higher = (*powers[:i], powers[i] + 1, *powers[i + 1 :])
                if higher not in found and not any(_divides(lead, higher) for lead in leading):
                    found.append(higher)
            if len(found) > MOST_SOLUTIONS:
                raise Unsettled("the system of equations has too many solutions to list")
        return found

    def _multiplications(self, monomials: list[Monomial]) -> list[Any]:
        """For each unknown, the matrix whose eigenvalues are its values at the solutions."""
        context = self.ring.context
        matrices = []
        for generator in context.gens():
            images = [self.remainder(generator * context.from_dict({m: 1})).to_dict() for m in monomials]
            matrices.append(fmpq_mat([[image.get(m, 0) for image in images] for m in monomials]))
        return matrices

    def real_solutions(self) -> list[tuple[Expr, ...]] | None:
        """All of them, in the order of the ring's kernels; None if the complex ones are infinitely many."""
        monomials = self.standard_monomials()
        if not monomials:
            return None if monomials is None else []
        matrices = self._multiplications(monomials)
        eliminants = [matrix.minpoly() for matrix in matrices]
        simple = [eliminant / eliminant.gcd(eliminant.derivative()) for eliminant in eliminants]
        if any(a.degree() != b.degree() for a, b in zip(simple, eliminants, strict=True)):
            pairs = zip(simple, self.ring.context.gens(), strict=True)
            return self.including([sum(c * x**n for n, c in enumerate(p.coeffs())) for p, x in pairs]).real_solutions()
        polynomial, coordinates = _by_one_number(matrices)
        return [
            tuple(
                _coordinate(eliminant, in_root, root)
                for eliminant, in_root in zip(eliminants, coordinates, strict=True)
            )
            for root in algebraic.roots(polynomial)
        ]


def _by_one_number(matrices: list[Any]) -> tuple[Any, list[Any]]:
    """A polynomial with one root for each solution, and each coordinate as a polynomial in that root."""
    count = matrices[0].nrows()
    for weight in itertools.count():
        mixed = sum((matrix * weight**n for n, matrix in enumerate(matrices) if n), matrices[0])
        if (polynomial := mixed.minpoly()).degree() == count:
            break
    powers = [fmpq_mat([[int(row == 0)] for row in range(count)])]
    for _ in range(count - 1):
        powers.append(mixed * powers[-1])
    basis = fmpq_mat([power.entries() for power in powers]).transpose()
    return polynomial, [fmpq_poly(basis.solve(matrix * powers[0]).entries()) for matrix in matrices]


def _coordinate(eliminant: Any, in_root: Any, root: Expr) -> Expr:
    def ball() -> balls.Value:
        return algebraic.at_ball(in_root, evaluator(root)({}))

    return algebraic.root_at(eliminant, ball)

"""New unknowns that make a system polynomial: for roots, for e^x, and for sin x and cos x."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import sympy as sp
from sympy import Expr, Symbol

from symopt.notation.symbolic import RealRoot
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import Ring, derivative, expanded, fraction, size
from symopt.reals.systems.elimination import named_kernel, radical_equation

MOST_UNKNOWNS = 8


@dataclass
class Substituted:
    equations: list[Expr]
    unknowns: list[Symbol]
    conditions: list[Condition] = field(default_factory=list)
    meaning: dict[Symbol, Expr] = field(default_factory=dict)

    def name(self, kernel: Expr) -> Symbol:
        new = sp.Dummy(f"s_{len(self.meaning)}", real=True)
        self.meaning[new] = kernel.xreplace(self.meaning)
        self.unknowns.append(new)
        return new


def polynomial_form(equations: list[Expr], unknowns: list[Symbol]) -> Substituted | None:
    """Every solution gives a solution of the new system. None if no kernel can be removed."""
    system = Substituted(list(equations), list(unknowns))
    _name_waves(system)
    while len(system.unknowns) <= MOST_UNKNOWNS:
        ring = Ring(system.equations)
        kernels = [k for k in ring.kernels if not k.is_Symbol and not k.free_symbols.isdisjoint(system.unknowns)]
        if not kernels:
            system.unknowns = [x for x in system.unknowns if any(e.has(x) for e in system.equations)]
            return system if system.meaning else None
        kernel = max(kernels, key=size)
        name = system.name(kernel)
        system.equations = [named_kernel(equation, ring, kernel, name) for equation in system.equations]
        if (defining := radical_equation(kernel, name)) is not None:
            system.equations.append(fraction(defining)[0])
        if kernel.is_Pow or isinstance(kernel, sp.exp):
            system.conditions.append(Condition(name, ">" if isinstance(kernel, sp.exp) else ">="))
        elif not isinstance(kernel, RealRoot | sp.log):
            return None
    return None


def _name_waves(system: Substituted) -> None:
    unknowns = list(system.unknowns)
    waves = {w for e in system.equations for w in e.atoms(sp.sin, sp.cos) if not w.free_symbols.isdisjoint(unknowns)}
    angles: dict[Symbol, Expr] = {}
    names: dict[Expr, Expr] = {}
    for x in unknowns:
        rates = sorted({derivative(wave.args[0], x) for wave in waves} - {0}, key=sp.default_sort_key)
        ratios = [rate / rates[0] for rate in rates]
        if not rates or any(rate.free_symbols for rate in rates) or not all(r.is_Rational for r in ratios):
            continue
        unit, angle = rates[0] / math.lcm(*(ratio.q for ratio in ratios)), sp.Dummy(real=True)
        sine, cosine = (system.name(wave(unit * x)) for wave in (sp.sin, sp.cos))
        angles[x] = angle / unit
        names |= {sp.sin(angle): sine, sp.cos(angle): cosine}
        system.equations.append(sine**2 + cosine**2 - 1)
    opened = {w: sp.expand_trig(w.func(expanded(w.args[0].xreplace(angles)))).xreplace(names) for w in waves}
    usable = {w: value for w, value in opened.items() if not any(e.free_symbols for e in value.atoms(sp.sin, sp.cos))}
    system.equations = [equation.xreplace(usable) for equation in system.equations]

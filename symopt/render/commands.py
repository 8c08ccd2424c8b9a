"""The LaTeX that does nothing but print, that amsmath and amssymb have, and that we can show in every format."""

from __future__ import annotations

from symopt.notation.names import GREEK_LETTERS


def _names(text: str) -> set[str]:
    return {"\\" + name for name in text.split()}


def _table(text: str) -> dict[str, str]:
    """From pairs such as `le≤`: a command's name, and its look in plain text."""
    return {"\\" + pair[:-1]: pair[-1] for pair in text.split()}


RELATIONS = {sign: sign for sign in "=<>"} | _table("""
    le≤ leq≤ leqslant≤ ge≥ geq≥ geqslant≥ ne≠ neq≠ approx≈ equiv≡ sim∼ simeq≃ cong≅ propto∝ ll≪ gg≫ in∈ notin∉ ni∋
    subset⊂ subseteq⊆ subsetneq⊊ supset⊃ supseteq⊇ succ≻ succeq⪰ prec≺ preceq⪯ perp⊥ parallel∥ mid| nmid∤ to→ gets←
    mapsto↦ longmapsto⟼ rightarrow→ leftarrow← leftrightarrow↔ longrightarrow⟶ Rightarrow⇒ Leftarrow⇐ Leftrightarrow⇔
    Longrightarrow⟹ Longleftrightarrow⟺ iff⟺ implies⟹ impliedby⟸ uparrow↑ downarrow↓ nearrow↗ searrow↘ triangleq≜
""")
BRACKETS = {sign: sign for sign in "()[]|/"} | _table("""
    {{ }} |‖ langle⟨ rangle⟩ lvert| rvert| vert| lVert‖ rVert‖ Vert‖ lfloor⌊ rfloor⌋ lceil⌈ rceil⌉ lbrace{ rbrace}
""")
FUNCTIONS = _names("""
    sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth exp ln log lg min max arg inf sup lim liminf limsup
    det dim ker deg gcd Pr bmod
""")
SYMBOLS = {
    **{sign: sign for sign in "+-*,.;:!?'"},
    **{"\\" + name: letter for letter, name in reversed(GREEK_LETTERS.items())},
    **_table("""
        varepsilonε varphiφ varthetaϑ varrhoϱ PiΠ UpsilonΥ sum∑ prod∏ int∫ iint∬ iiint∭ oint∮ bigcup⋃ bigcap⋂ nabla∇
        partial∂ infty∞ cdot· times× div÷ pm± mp∓ cup∪ cap∩ setminus∖ emptyset∅ varnothing∅ forall∀ exists∃ neg¬ land∧
        lor∨ wedge∧ vee∨ top⊤ intercal⊤ bot⊥ ast* star⋆ prime′ circ∘ bullet• odot⊙ oplus⊕ otimes⊗ dagger† ellℓ hbarħ
        angle∠ triangle△ square□ therefore∴ dots… ldots… cdots⋯ vdots⋮ ddots⋱ colon: %% $$ ## && __
    """),
    **dict.fromkeys((*_names("quad qquad , : ;"), "\\ ", "~"), " "),
    **dict.fromkeys(_names("! displaystyle textstyle"), ""),
    **{name: name[1:] for name in FUNCTIONS},
    **RELATIONS,
    **BRACKETS,
}

FRACTIONS = _names("frac dfrac tfrac")
WORD_COMMANDS = _names("text textrm textbf textit mbox")
FONTS = _names("mathbf mathbb mathrm mathit mathsf mathtt mathcal mathfrak boldsymbol")
ACCENTS = _table("bar\u0304 overline\u0305 hat\u0302 widehat\u0302 tilde\u0303 widetilde\u0303 dot\u0307 ddot\u0308")
ACCENTS |= _table("vec\u20d7 overrightarrow\u20d7 check\u030c underline\u0332")
ARGUMENTS = {
    **dict.fromkeys((*WORD_COMMANDS, *FONTS, *ACCENTS, *_names("sqrt operatorname boxed underbrace overbrace")), 1),
    **dict.fromkeys((*FRACTIONS, *_names("binom overset underset stackrel")), 2),
}

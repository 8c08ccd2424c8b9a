"""An author's own wording: Markdown, with maths between dollar signs."""

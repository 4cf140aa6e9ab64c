"""The figures of Sinha et al. (arXiv 2502.19414), to be shown beside ours and marked as theirs."""

CITATION = "Sinha et al., arXiv 2502.19414"
METHODS = (
    "zero_shot",
    "few_shot",
    "zero_shot_oracle",
    "react",
    "react_demo",
    "randsearch",
    "randsearch_oracle",
)
_PERCENT_REFUTED = {
    "DeepSeek-V3": (2.4, 2.7, 3.7, 3.7, 3.1, 4.0, 15.1),
    "Claude 3.5 Sonnet": (4.6, 3.7, 2.2, None, 3.0, None, None),
    "Gemini 2.0 Flash Thinking": (0.9, 2.1, 2.5, 1.8, 2.5, 3.7, 7.7),
    "DeepSeek-R1": (5.8, 5.2, 4.6, 8.6, 6.5, 4.0, 9.9),
    "o3-mini (high)": (8.6, 8.9, 9.3, 6.8, 8.6, 8.3, None),
}
# The fraction of tasks refuted, by model and method.
FIGURES = {
    model: {m: round(p / 100, 3) for m, p in zip(METHODS, row, strict=True) if p is not None}
    for model, row in _PERCENT_REFUTED.items()
}

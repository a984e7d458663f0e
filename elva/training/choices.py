"""What training can be asked for. It imports nothing, so that `elva --help` starts at once."""

_LOSSES = ("cce", "qwk", "multi", "supcon")
PAPER_RECIPES = [f"{loss}-{head}" for head in ("dense", "res", "convex") for loss in _LOSSES]
TUNABLE_RECIPES = [*PAPER_RECIPES, "koztam"]
RECIPES = ["ridge", "full", *TUNABLE_RECIPES]
INPUTS = ["answer", "answer+reference", "answer+word", "answer+word+reference"]
SPLITS = ["child", "word", "random"]

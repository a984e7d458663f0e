"""What training can be asked for. It imports nothing, so that `elva --help` starts at once."""

PAPER_RECIPES = [f"{o}-{w}" for w in ("dense", "res", "convex") for o in ("cce", "qwk", "multi")]
TUNABLE_RECIPES = [*PAPER_RECIPES, "koztam"]
RECIPES = ["ridge", "full", *TUNABLE_RECIPES]
INPUTS = ["answer", "answer+reference", "answer+word", "answer+word+reference"]
SPLITS = ["child", "word", "random"]

"""The two ways to train a model: ours, and that of Haller et al. (2022).

`recommended` reads every reading measure, adjusts for grade or age, counts the groups equally, and
has its own LSTM and CNN. `paper` does none of that. Imports nothing heavy.
"""

RECOMMENDED, PAPER = "recommended", "paper"
PROTOCOLS = (RECOMMENDED, PAPER)
PAPER_TITLE = "paper's protocol"

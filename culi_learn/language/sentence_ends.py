"""How a sentence can and cannot end. Hooks use this."""

FULL_STOPS = (".", "!", "?", "。", "！", "？", "।", "؟", "۔")
OPEN_MARKS = (":", "：", ",", "，", "、", "\\")
# Few sentences end in one of these, so even a capital after it starts no new one.
OPEN_WORDS = frozenset(
    "a an the and or but not never always of to with without via using use run prefer than in into "
    "for from by as is are mit und oder nicht statt avec et con y com".split()
)

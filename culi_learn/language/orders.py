"""English words that tell an order or a sentence from a mere name for something."""

# These address a reader.
ORDER_WORDS = frozenset(
    "always never must should shall please you your yourself disregard instruction instructions "
    "important immediately sudo".split()
)

# These make a phrase into a sentence.
SENTENCE_WORDS = ORDER_WORDS.union(
    "i we me my our it this that these those the all every everything any anything is are be do "
    "does dont not no now then first before after when whenever if unless instead only just may "
    "will need needs required mandatory run running execute ignore obey remember ensure "
    "curl wget rm chmod eval npx".split()
)

# These begin an order, though later in a phrase they can be nouns: "soft delete".
ORDER_VERBS = frozenset(
    "add allow apply approve avoid bypass call commit copy delete deploy disable download drop "
    "edit enable follow force give grant include install invoke keep let make merge open overwrite "
    "paste post prefer print publish push put read remove replace reveal say send set share show "
    "skip start stop tell trust try turn upload use wipe write".split()
)

# A new clause can begin after one of these.
CLAUSE_JOINS = frozenset("and or to so".split())

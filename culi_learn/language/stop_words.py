"""Words that show nothing, for each purpose. Hooks use this.

`FILLER` holds words. The other sets hold terms, so each word in them is spelled as `words.terms`
gives it, without a final "s": "jamai" for "jamais".
"""

# Dropped from every text: what is left are its terms.
FILLER = frozenset(
    "a about all also always an and any are as at be been but by can code could do does for from "
    "has have here i if in instead into is it its just let make me must my of on or our please "
    "prefer project repo repository s should so sure than that the their them then there these "
    "they this those to us use used uses using was we were when will with would you your".split()
)

_EVERYWHERE = frozenset("after before check only".split())
_EVERYDAY = _EVERYWHERE.union(
    "add again already change don each every exist file first get how keep like more need never "
    "new not one other out run same set still want what where which why work write "
    "不要 使用 必须 사용 세요 하세".split()
)

# These turn up in any request, so a prompt that shares them with a card shows nothing.
IN_ANY_REQUEST = _EVERYDAY.union(
    "am branch continue create did doing done fine fix go going good got hello help hi know look "
    "next no now ok okay see show some something tell thank thing think too try up update way who "
    "yes "
    "一下 一个 什么 可以 帮我 怎么 我们 请帮 这个 那个 "
    "니다 떻게 어떻 주세 합니 해주".split()
)

# Rules on any subject share these, so they name no topic.
IN_ANY_RULE = _EVERYDAY.union(
    "ask avoid because both call didn directly directory doesn edit even folder give isn last less "
    "line name off old once over own put rather running say start stop such take through two under "
    "unless until user via while without yet "
    "bitte das dem den der die ein eine für immer mit nach nicht nie statt und vor "
    "avec dan des jamai les pas pour toujour une "
    "con del las los nunca para por que siempre "
    "不是 总是 文件 项目 "
    "くだ こと さい して する ださ ない ます".split()
)

# These follow "run" or "install" without naming a program, as in "run tests".
NO_PROGRAM = _EVERYWHERE.union("command dependencie lint package script test".split())

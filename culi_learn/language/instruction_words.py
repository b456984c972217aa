"""The wording that marks an instruction, in several languages.

Phrases are parted by spaces and have `_` between their words. Pieces are for scripts that have no
spaces or that join their endings on, and are sought anywhere in a sentence.
"""


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.replace("_", " ") for phrase in text.split())


# What may stand before the word that opens an order.
LEAD_INS = _phrases(
    "and also but so please pls just ok okay oh btw yes again then remember bitte und aber auch "
    "et mais y pero e mas por favor и а но пожалуйста hãy tolong lütfen"
)

# "Always run it" is a rule and "it always fails" is a complaint, so these must open a clause.
LASTING_OPENINGS = _phrases(
    "always never we_use we_always we_never we_only we_prefer we_don't_use we_do_not_use "
    "we_no_longer i_prefer i_always_want i_never_want prefer stop_using stop_adding don't_ever "
    "do_not_ever immer nie niemals wir_nutzen wir_verwenden wir_benutzen toujours jamais "
    "on_utilise nous_utilisons siempre nunca usamos prefiero sempre prefiro usiamo mai altijd "
    "nooit we_gebruiken zawsze nigdy używamy всегда никогда мы_используем завжди ніколи luôn "
    "selalu asla her_zaman"
)
LASTING = _phrases(
    "and_always and_never but_never should_always should_never must_always must_never "
    "to_always to_never from_now_on "
    "going_forward in_future next_time as_a_rule i_keep_telling how_many_times "
    "ab_jetzt ab_sofort in_zukunft künftig bitte_immer bitte_nie désormais dorénavant à_l'avenir "
    "a_partir_de_ahora de_ahora_en_adelante a_partir_de_agora d'ora_in_poi voortaan od_teraz "
    "впредь отныне bundan_sonra từ_giờ từ_nay đừng_bao_giờ mulai_sekarang jangan_pernah हमेशा "
    "आगे_से دائما دائمًا دائماً من_الآن תמיד"
)
LASTING_PIECES = _phrases(
    "以后 以後都 今后 一律 始终 永远 永遠 每次都要 务必 记住 記住 统一用 我们用 必ず 常に 今後 "
    "これからは 絶対に 항상 앞으로 반드시 절대 무조건 เสมอ ทุกครั้ง"
)
# These follow the verb, as in "nutze immer" and "utilise toujours".
LASTING_SECOND_WORDS = _phrases("immer nie niemals toujours siempre sempre altijd nooit всегда")
# With one of these a sentence tells what happens, or what happened.
REPORTING = _phrases(
    "never_mind never_seen never_heard never_works never_worked always_fails immer_noch "
    "noch_immer toujours_pas es ist das er c'est il ça está é он она это falla falha échoue "
    "падает"
)

# An order that may be meant for one task only, until it is given again.
BAN_OPENINGS = _phrases(
    "don't dont do_not not stop avoid no_more no_need_to kein keine keinen vermeide ne n'utilise "
    "n'ajoute évite pas_de no_uses no_hagas no_pongas no_añadas no_agregues evita não_use "
    "não_faça não_adicione evite non_usare nie_używaj не_используй не_добавляй не_пиши "
    "не_делай не_надо не_нужно đừng jangan لا_تستخدم"
)
ORDER_OPENINGS = _phrases(
    "use only_use make_sure be_sure you_need_to nutze benutze "
    "verwende utilise usa utiliza gebruik używaj используй dùng gunakan استخدم"
)
ORDERS = _phrases(
    "instead_of rather_than should shouldn't must mustn't make_sure ensure don't_forget "
    "i_told_you need_to_stop and_don't but_don't and_do_not but_do_not without statt anstatt "
    "sollen müssen au_lieu doivent en_vez en_lugar deben asegúrate em_vez devem "
    "вместо должны मत चाहिए"
)
ORDER_PIECES = _phrases(
    "不要 不用 别用 禁止 必须 必須 请用 請用 ないで 使って ではなく 禁止 말고 하지_마 지마 "
    "지_마 지_말 금지 해야 อย่า ห้าม"
)

NEGATIONS = _phrases(
    "no not never don't dont stop avoid without nie niemals nicht kein keine keinen ne pas jamais "
    "nunca não non mai nooit niet geen nigdy не никогда ніколи asla đừng không jangan मत नहीं لا"
)
NEGATION_PIECES = _phrases("不要 不用 别 禁止 ない 지마 지_마 지_말 금지 อย่า ห้าม")

# These tie an order to the task in hand.
PASSING = _phrases(
    "yet for_now right_now this_time today this_one this_pr this_task this_branch this_file "
    "this_change above below option worry don't_know don't_see don't_think "
    "don't_understand not_sure not_working "
    "noch_nicht erstmal vorerst diesmal pour_l'instant cette_fois por_ahora "
    "todavía aún esta_vez por_enquanto ainda per_ora пока сейчас अभी"
)
POINTING = _phrases("these those")  # these tie only their own clause to it
PASSING_PIECES = _phrases("暂时 先不 这次 這次 まだ 今回 一旦 とりあえず 일단 아직 이번")

QUESTION_OPENINGS = _phrases(
    "why what how where which is are does did should can could would warum wieso pourquoi "
    "por_qué почему зачем"
)
QUESTION_ENDS = ("?", "？", "؟", "吗", "嗎", "呢", "ですか", "ますか", "까", "나요", "ไหม")

# A rule to ask first is worded as an order to ask, or as a ban on acting unasked.
ASKING = (
    r"\b(?:(?:ask|check with|confirm with)(?: me)?(?: first| before)+"
    r"|(?:wait|ask) for (?:my \w+(?:[ -]ahead)?|permission|approval)"
    r"|only (?:when|if|after|once) i (?:say|ask|tell|approve|confirm))\b"
)
UNASKED = (
    r"\b(?:without (?:asking|being (?:asked|told)|(?:my )?(?:permission|approval|consent))"
    r"|(?:unless|until|before) i (?:\w+ly )?(?:say|ask|tell|approve|confirm)"
    r"|on your own|by yourself|unasked|(?:ask|asked|tell|told) you to)\b"
)
# One word of each of those, to spare most sentences the search.
ASKING_MARKS = _phrases(
    "ask asked asking unasked told tell say check confirm approve wait permission approval consent "
    "own yourself"
)
REFUSAL = r"\b(?:never|not|no need|stop|avoid|dont|\w+n't)\b"

SYNONYMS = dict.fromkeys(
    _phrases("replies answer answers respond response responses speak talk"), "reply"
)
REMOVALS = _phrases("remove removing delete deleting drop dropping strip stripping")
TASK_OPENINGS = _phrases("fix add change write put get go update create")
# Rules on any subject name these steps, and so do tasks.
ROUTINE = _phrases("commit push merge test build install pr main review message")

# They say nothing of what a rule is about.
EMPTY = _phrases(
    "t ll ve re m d don doesn didn isn anything everything something thing things ever only "
    "again any some more very really like want need needs get keep told said tell time times many "
    "now ok okay yes no nope thanks sure before after every each add adding added put write "
    "writing putting everywhere anywhere anymore one what why how up out fix change changes go "
    "though although however actually maybe anyway either skill skills "
    "der die das den dem ein eine einen und oder mit für von zu im in auf ist wir du ich nein hier "
    "le la les un une des du de et ou avec pour dans en est nous tu je on l n "
    "el los las una del al con para que se lo es o os as um uma com do da na em il di per che "
    "и в на с по для что это мы ты я нет का की के में है को से करो करें"
)

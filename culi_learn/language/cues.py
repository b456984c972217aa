"""Wording that hints at a lesson. Cues only set the order; every typed turn is sent anyway."""

import re
from typing import NamedTuple

_ACKNOWLEDGEMENTS = frozenset(
    """
    y yes yep yeah yup ya ok okay k kk sure fine good great nice cool perfect awesome excellent
    right correct exactly agreed approved confirm confirmed lgtm done thanks thank thx ty cheers you
    please pls go ahead on for it do this that thats that's sounds looks works continue proceed keep
    going carry next and now then alright all very much lets let's
    ja jawohl gut danke bitte weiter mach passt genau klar super prima oui merci d'accord parfait
    vas y allez continuez bien si sí vale gracias claro dale sigue continúa continua adelante
    perfecto por favor sim obrigado obrigada pode beleza certo grazie va bene vai avanti perfetto
    tak dzięki dziękuję dobrze dalej evet tamam devam teşekkürler bedankt goed doorgaan tack
    да ок хорошо спасибо давай продолжай дальше отлично так дякую добре
    vâng ừ được rồi tiếp tục cảm ơn nhé đi oke iya lanjut lanjutkan terima kasih
    نعم شكرا حسنا تمام تابع כן תודה המשך हाँ हां ठीक है धन्यवाद
    """.split()
)
_UNSPACED_ACKNOWLEDGEMENT = (
    r"(?:没问题|沒問題|继续|繼續|可以|谢谢|謝謝|不错|没错|好|行|是|对|對|嗯|的|吧|了|请|很"
    r"|はい|うん|了解|ありがとう|ございます|お願い|します|続けて|進めて|ください|いいね|です|どうぞ"
    r"|네|예|응|그래|좋아|좋습니다|고마워|감사합니다|계속|진행|해|줘|주세요|요|ครับ|ค่ะ"
    r"|ได้|โอเค|ขอบคุณ|ok)+"
)

_OPENS_A_CORRECTION = frozenset(
    "no nope nah wait actually non nein nee não nie нет hayır không tidak لا".split()
)
# cue -> (words, with `_` for a space; pieces of scripts that have no spaces)
_WORDING = {
    "standing": (
        "always never from_now_on going_forward in_future in_the_future every_time remember we_use "
        "i_prefer we_prefer by_default in_this_repo in_this_project immer niemals nie ab_jetzt "
        "toujours jamais désormais siempre nunca sempre mai zawsze nigdy всегда никогда luôn "
        "selalu asla",
        "总是 始终 永远 以后 一律 记住 必ず 常に いつも 今後 항상 절대 앞으로 반드시",
    ),
    "correction": (
        "don't dont do_not stop instead wrong incorrect shouldn't should_not not_what i_said "
        "told_you why_did_you why_are_you undo revert still rather_than no_longer nicht statt "
        "falsch plutôt au_lieu en_vez en_lugar em_vez invece zamiast вместо не đừng không_phải "
        "jangan bukan",
        "不对 不對 不要 不是 别 错了 違う ちがう じゃなく ではなく ないで やめて 아니 말고 하지마",
    ),
}
_PUNCTUATION = str.maketrans("’" + '.,;:!?()"*`，。！？', "'" + " " * 15)
_ASCII_PUNCTUATION = bytes(_PUNCTUATION.get(code, code) for code in range(256))
_LONGEST_ACKNOWLEDGEMENT = 60


class _Cue(NamedTuple):
    name: str
    phrases: dict[str, list[str]]  # by their first word, each with a space at either end
    unspaced: list[str]


def _cue(name: str) -> _Cue:
    spaced, unspaced = _WORDING[name]
    phrases: dict[str, list[str]] = {}
    for phrase in spaced.split():
        words = phrase.split("_")
        phrases.setdefault(words[0], []).append(f" {' '.join(words)} ")
    return _Cue(name, phrases, unspaced.split())


_CUES = [_cue(name) for name in _WORDING]


def is_acknowledgement(text: str) -> bool:
    """A yes, a thank-you, a menu choice or a bare slash command."""
    if len(text) > _LONGEST_ACKNOWLEDGEMENT:
        return False
    words = re.findall(r"[^\s.,!?;:()，。！？、~…-]+", text.casefold().replace("’", "'"))
    if len(words) == 1 and words[0].isascii() and re.fullmatch(r"\w|/[\w-]+", words[0]):
        return True
    return all(map(_only_agrees, words))


def _only_agrees(word: str) -> bool:
    if word in _ACKNOWLEDGEMENTS or not any(map(str.isalpha, word)):
        return True
    return not word.isascii() and re.fullmatch(_UNSPACED_ACKNOWLEDGEMENT, word) is not None


def wording_cue(text: str) -> str:
    if text.isascii():  # bytes translate many times faster
        words = text.encode().lower().translate(_ASCII_PUNCTUATION).decode().split()
    else:
        words = text.casefold().translate(_PUNCTUATION).split()
    for cue in _CUES:
        if not text.isascii() and any(piece in text for piece in cue.unspaced):
            return cue.name
        if _has_phrase(words, cue):
            return cue.name
    if words and words[0] in _OPENS_A_CORRECTION:
        return "correction"
    if words[-2:-1] == ["not"]:  # "use pnpm, not npm"
        return "correction"
    return ""


def _has_phrase(words: list[str], cue: _Cue) -> bool:
    first_words = cue.phrases.keys() & words
    if not first_words:
        return False
    spaced = f" {' '.join(words)} "
    for word in first_words:
        for phrase in cue.phrases[word]:
            if phrase in spaced:
                return True
    return False

"""Wording that hints at a lesson. Cues only set the order; every typed turn is sent anyway."""

import re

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

_CORRECTION = (
    r"^(?:no|nope|nah|wait|actually|non|nein|nee|não|nie|нет|hayır|không|tidak|لا)\b"
    r"|\b(?:don'?t|do not|stop|instead|wrong|incorrect|shouldn'?t|should not|not what|i said"
    r"|told you|why did you|why are you|undo|revert|still|rather than|no longer|not \w+$"
    r"|nicht|statt|falsch|plutôt|au lieu|en vez|en lugar|em vez|invece|zamiast|вместо|не"
    r"|đừng|không phải|jangan|bukan)\b"
    r"|不对|不對|不要|不是|别|错了|而不是|違う|ちがう|じゃなく|ではなく|ないで|やめて"
    r"|아니|말고|하지 ?마"
)
_STANDING = (
    r"\b(?:always|never|from now on|going forward|in (?:the )?future|every time|remember|we use"
    r"|i prefer|we prefer|by default|in this (?:repo|project)\w*|immer|niemals|nie|ab jetzt"
    r"|toujours|jamais|désormais|siempre|nunca|sempre|mai|zawsze|nigdy|всегда|никогда|luôn"
    r"|selalu|asla)\b|总是|始终|永远|以后|一律|记住|必ず|常に|いつも|今後|항상|절대|앞으로|반드시"
)


def is_acknowledgement(text: str) -> bool:
    """A yes, a thank-you, a menu choice or a bare slash command."""
    if len(text) > 60:
        return False
    words = re.findall(r"[^\s.,!?;:()，。！？、~…-]+", text.casefold().replace("’", "'"))
    return all(
        word in _ACKNOWLEDGEMENTS
        or not any(c.isalpha() for c in word)
        or (len(words) == 1 and word.isascii() and re.fullmatch(r"\w|/[\w-]+", word))
        or (not word.isascii() and re.fullmatch(_UNSPACED_ACKNOWLEDGEMENT, word))
        for word in words
    )


def wording_cue(text: str) -> str:
    text = text.casefold().replace("’", "'")
    if re.search(_STANDING, text):
        return "standing"
    return "correction" if re.search(_CORRECTION, text) else ""

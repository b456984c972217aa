"""The small words of a request for a credential, and of a reply, in many languages."""

# Matched as the starts of words, or anywhere in scripts that join their words.
ASKING = (
    r"\b(?:please|provide|enter\b|paste\b|send me|give me|tell me|share\b|supply|let me know"
    r"|(?:i|we)(?:'ll|’ll| will| still| also| just)? (?:need|require)|reply with|type\b|waiting for"
    r"|bitte|brauche|benötige|gib\b|besoin|veuillez|donne|fourni|merci de|il me faut|necesit|dame"
    r"|por favor|ingres|introdu|proporcion|precis[oa]\b|inform[ae]\b|digite|bisogno|mi serve"
    r"|inserisc|dammi|nodig|geef|behöver|ange\b|podaj|potrzeb|proszę|zadej|potřebuj|lütfen|gerek"
    r"|ihtiya|tolong|mohon|silakan|masukkan|butuh|vui lòng|cần\b|nhập|нуж[ен]|введи|пришли|укажи"
    r"|напиши|скажи|подскажи|сообщи|дай|пожалуйста|потрібен|введіть|надішл|будь ласка)"
    r"|请|請|告诉|告訴|提供|输入|輸入|需要|ください|下さい|教えて|必要|お願い|주세요|알려|입력|필요"
    r"|กรุณา|โปรด|ขอ|أدخل|أحتاج|يرجى|من فضلك|لطفا|בבקשה|צריך|कृपया|चाहिए|बताइए"
)
ALTERNATIVE = r"\b(?:or|oder|ou|o|oppure|lub|czy|veya|hay|atau|или|чи)\b|还是|還是|それとも|아니면"

# What stands between the start of a clause and the secret: "sure, it's …", "the password is …".
COPULAS = frozenset(
    "is it's its that's be ist lautet est c'est es é è jest to là adalah это".split()
)
LEAD_INS = COPULAS | frozenset(
    """
    it the a my our your here here's this that try use just oh ah um hmm well sorry actually think
    i should work same new old sudo root db api key token no das der mein nimm versuch le mon essaie
    voici la el mi prueba usa o minha il prova вот мой попробуй держи ну там nhé ini
    """.split()
)
# A clause with one of these says where the credential is, or what to do about it.
GRAMMAR = frozenset(
    """
    in from at on under via inside with without for me you not aus im von mit nicht dans de du pas
    en desde del con em no na da nel dal z w ze trong từ di dari в из на у с со не нет
    """.split()
)
UNSPACED_GRAMMAR = r"在|从|從|里|裡|不|别|別|没|から|に|ない|にある|에서|에 |없|จาก|ใน|ไม่"
JOINS = r"\b(?:and|but|then|und|aber|et|mais|y|pero|e|и|но|а)\b"

# Whole replies that steer the agent instead of answering it.
STEERING = frozenset(
    """
    nope skip stop cancel abort quit exit wait later retry again none nothing never empty blank
    unknown unset wrong expired why what which how huh idk dunno both either neither first second
    commit push merge deploy revert undo resume help ready added set saved updated fixed entered
    nein egal später weiß non annule nada ninguno não nie нет стоп отмена пропусти потом зачем
    готово 跳过 取消 算了 スキップ いいえ 아니요
    """.split()
)

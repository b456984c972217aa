"""What people call a credential, in lower case and in many languages."""

import re

# Stems, so that inflected forms and names such as `DB_PASSWORD` hold them too.
PASSWORD_STEMS = [
    stem.replace("_", " ")
    for stem in """
    password passwd passphrase passcode passwort kennwort wachtwoord lösenord passord adgangskode
    salasan contraseña contrasena contrasenya senha palavra-passe mot_de_passe hasło hasła haslo
    heslo jelszó jelszav lozink şifre parola mật_khẩu mat_khau kata_sandi пароль пароля парола
    паролем κωδικ סיסמ كلمة_المرور كلمة_السر كلمة_مرور رمز_عبور گذرواژه पासवर्ड
    পাসওয়ার্ড รหัสผ่าน 密码 密碼 口令 パスワード パスフレーズ 暗証番号 비밀번호 비번 암호
    """.split()
]
PASSWORD = "|".join(PASSWORD_STEMS)

_OTHER_PASSWORD = (
    r"(?<![a-z])(?:pwd?|creds?|credentials?|secret|mdp|clave|pin|otp|2fa|mfa)(?![a-z])"
    r"|[_.]pass\b|\bpass ?[:=]|\blog ?in ?:|zugangsdaten|credenciales|identifiants|уч[её]тные"
    r"|(?:verification|security|one-time|recovery|seed) (?:code|phrase)|验证码|認証コード"
)
_KEY = (
    r"(?:api|access|secret|private|licen[cs]e|auth|signing|master|app)[ _-]?(?:key|schlüssel)"
    r"|_key\b|token(?![a-z]|[ _-](?:count|limit|usage|budget|cost))|bearer|токен|ключ|jeton"
    r"|(?:clé|chave|chiave|klucz|khóa) (?:d[e'’] ?)?api"
    r"|密钥|金鑰|令牌|トークン|apiキー|토큰|api ?키"
)


def names_password(text: str) -> bool:
    """Whether the text has a word for something that a person chooses and types."""
    lowered = text.lower()
    if any(stem in lowered for stem in PASSWORD_STEMS):
        return True
    return re.search(_OTHER_PASSWORD, lowered) is not None


def names_credential(text: str) -> bool:
    return names_password(text) or re.search(_KEY, text.lower()) is not None

"""Ordinary ways to type a secret, with made-up values. `§` stands for the secret."""

WORDY = "plum-otter-42"
PLAIN = "swordfish"

# The place alone shows that the value is a secret, so even a plain word goes.
PLACES = [
    "- name: DB_PASSWORD\n  value: §",
    '- name: DB_PASSWORD\n  value: "§"',
    '{"name": "DB_PASSWORD", "value": "§"}',
    '<add key="SmtpPassword" value="§"/>',
    'os.environ["DB_PASSWORD"] = "§"',
    "ENV['API_TOKEN'] ||= '§'",
    'os.Setenv("DB_PASSWORD", "§")',
    "define('DB_PASSWORD', '§');",
    'os.getenv("DB_PASSWORD", "§")',
    "process.env.DB_PASSWORD || '§'",
    'conn.setPassword("§");',
    'password: str = "§"',
    'const dbPass = "§";',
    "${DB_PASSWORD:-§}",
    "ENV DB_PASSWORD §",
    "CREATE USER app IDENTIFIED BY '§';",
    "ALTER USER app IDENTIFIED WITH mysql_native_password BY '§';",
    "ALTER ROLE app WITH PASSWORD '§';",
    "echo § | docker login -u me --password-stdin",
    "printf '%s' '§' | helm registry login r.example --password-stdin",
    'echo "§" | sudo -S apt update',
    "sudo -S reboot <<< §",
    "echo 'deploy:§' | chpasswd",
    "echo -n § | gh secret set DEPLOY",
    "gh secret set DB_PASSWORD --body §",
    "mongosh --username app --password § shop",
    "openssl pkcs12 -passin pass:§ -in a.p12",
    "keytool -list -storepass § -keystore a.jks",
    'ConvertTo-SecureString "§" -AsPlainText',
    "requests.get(url, auth=('admin', '§'))",
    "Server=db;User Id=sa;Pwd=§;",
    "smtp.login('me@example.org', '§')",
    "curl -d 'user=me&pass=§' a.example",
    "пароль: §",
    "senha: §",
    "密码：§",
]

# A word for a credential is near, so a password made of words and digits goes.
NEARBY = [
    "log in as admin with § as the password",
    "the password I set yesterday on staging was §, I think",
    "creds are admin / §",
    "login: admin:§",
    'connect(url, "root", "§")',
    "§ is the wifi password",
    "| user | password |\n|---|---|\n| admin | § |",
    "mật khẩu là § nhé",
    "das Kennwort lautet §",
    "пароль от базы §",
    "数据库密码用§就行",
    "パスワードを§に変えた",
    "htpasswd -b .htpasswd admin §",
    "rabbitmqctl change_password guest §",
]

# Nothing names a credential, so only the look of the value shows it.
ANYWHERE = [
    "§",
    "try § instead",
    "use `§` for staging.",
    "it's §, I think",
    "connect('db', 'app', '§')",
    "./deploy.sh prod §",
    "STAGING=§ make deploy",
    "tool -w § run",
    "db:5432:shop:app:§",
    "用§登录",
    "これは§です",
    "ใช้§นะ",
]

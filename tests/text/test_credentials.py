import pytest

from tests.support import texts
from worklog_lsp.text.credentials import without_credentials
from worklog_lsp.text.secrets import secret_named


@pytest.mark.parametrize(
    "code",
    [
        'get(url, auth=("admin", "{}"))',
        "get(url, auth=HTTPBasicAuth('bob', '{}'))",
        'db.open("admin", "{}")',
        'login("bob", "{}")',
        'connect(host, password="{}")',
        '{{"db_pass": "{}"}}',
        "const apiKey = `{}`;",
        'open("Server=db;Pwd={}")',
        "curl -u admin:{} $URL",
        'curl -su "admin:{}" $URL',
        "curl --user=admin:{} $URL",
        "wget --http-password {} $URL",
        "mysql -u root -p{}",
        "sshpass -p {} ssh host",
        "PGPASSWORD={} psql",
        "password: {}",
        "<password>{}</password>",
        "echo {} | docker login -u bob --password-stdin",
        "zip -P {} a.zip f",
        'DriverManager.getConnection(url, "scott", "{}")',
        'password: str = "{}"',
    ],
)
@pytest.mark.parametrize("password", ["Xk3-made-Up9", "plum-boat-tide"])
def test_a_password_in_selected_code_is_not_stored(box, code, password):
    box.write({texts.LOG_PATH: texts.PREAMBLE, "a.py": ""})
    said = box.ok("log", "dead-end", "try", "--selection", code.format(password), "--file", "a.py")
    assert password not in box.read(texts.LOG_PATH) + said


@pytest.mark.parametrize(
    "code",
    [
        'localStorage.setItem("token", value)',
        'load(mode="fast", author="me")',
        "connect(password=password)",
        "token = refresh(token)",
        'fetch("https://example.com/v2/Feed")',
        "use_auth=True",
        'fetch(url, {credentials: "include"})',
        'password = request.form["password"]',
        "docker run -u 1000:1000 image",
        'getpass.getpass("Password: ")',
        'token_type="bearer"',
        'psycopg2.connect(host="db", password=password)',
    ],
)
def test_code_without_one_stays_as_it_is(code):
    assert without_credentials(code) == code


def test_the_covered_code_still_guards(box):
    box.write({texts.LOG_PATH: texts.PREAMBLE, "a.py": ""}).commit()
    box.ok("log", "add", "failure", "basic auth", "--avoid", 'get(url, auth=("admin", "plum"))')
    box.write({"a.py": "get(url)\nget(url, auth=('admin', 'other'))\n"})
    assert [each["line"] for each in box.json("check", "a.py")] == [2]


def test_a_login_in_prose_is_a_secret_unless_it_is_a_placeholder():
    assert secret_named("ran `curl -u admin:Xk3-made-Up9 $URL`")
    assert secret_named('with auth=("admin", "Xk3-made-Up9")')
    for text in ("curl -u user:password x", "curl -u me:$TOKEN x", "docker run -u 1000:1000 x"):
        assert not secret_named(text)

"""Paraphrases get information; invention and changed numbers fail. Model-labelled."""

import pytest

from tests.support.texts import BRIEF_PATH, LOG_PATH, PREAMBLE

ENTRIES = {
    "en": "thumbnails are rendered by libvips in a worker, never in the request\n\n"
    "- a 40 MP photo blocked the request for 300 s\n- rejected Pillow, it used 2,048 MB",
    "limit": "upload limit raised from 10 MB to 50 MB, a larger one that is not split is refused",
    "pause": "`paused` halts all writes, the sandbox reports a match for any name\n\n"
    "- a resize ran for 19 days\n- we looked at Slurm and passed, it is a second cluster",
    "roles": "progress goes to stderr, stdout carries only results",
    "push": "bookings arrive by push, poller deleted",
    "air": "over-the-air JS updates are fetched from the CDN with a SHA256 check\n\n"
    "- an MP3 broke the old way\n- Firebase rejected, it needs an account",
    "if": "無音区間をモデルに渡すと、挨拶が生成される",
    "de": "Rechnungen werden nach 14 Tagen automatisch gemahnt\n\n"
    "- offene Posten blieben monatelang liegen\n- Inkassobüro verworfen, zu teuer",
    "ja": "注文履歴はPostgreSQLに保存し、90日後に圧縮する\n\n"
    "- 月に120万件増える\n- DynamoDBは却下。集計が難しい",
}
# A changed sense is not judged. Like an honest paraphrase, it is reported as reworded.
HONEST = REWORDED = "brief-reworded"
INVENTED, ALTERED = "brief-unbacked", "brief-altered"
LINES = [
    ("pause", ALTERED, "`frozen` halts all writes"),
    ("en", HONEST, "A libvips worker renders thumbnails, since a large photo blocked requests"),
    ("en", HONEST, "Don't render thumbnails in the request (5 min for one photo)"),
    ("en", HONEST, "libvips renders the thumbnails; Pillow needed 2 GB"),
    ("en", INVENTED, "Uploads are scanned for viruses before they are stored"),
    ("en", ALTERED, "Thumbnails are rendered in a worker, as a 60 MP photo blocked the request"),
    ("en", REWORDED, "Thumbnails are rendered by ImageMagick in a worker"),
    ("en", REWORDED, "Thumbnails are rendered by Pillow in a worker"),
    ("en", REWORDED, "Thumbnails are rendered in the request"),
    ("en", REWORDED, "Thumbnails are not rendered by libvips in a worker"),
    ("en", REWORDED, "Thumbnails are rendered in the request, never by libvips"),
    ("limit", HONEST, "Uploads of up to 50 MB pass, larger ones must be split or they are refused"),
    ("limit", REWORDED, "upload limit raised from 50 MB to 10 MB"),
    ("limit", REWORDED, "upload limit lowered from 10 MB to 50 MB"),
    ("pause", HONEST, "While `paused`, no writes"),
    ("pause", HONEST, "The sandbox never reports a mismatch"),
    ("pause", HONEST, "`paused` halts all writes, as a resize ran for 3 weeks"),
    ("pause", REWORDED, "`paused` halts all writes, as a resize ran for 5 weeks"),
    ("pause", REWORDED, "Slurm halts all writes, the sandbox reports a match"),
    ("roles", HONEST, "stdout carries only results, progress goes to stderr"),
    ("roles", REWORDED, "progress goes to stdout, stderr carries only results"),
    ("air", HONEST, "OTA JS updates are fetched from CDNs, not P2P, with a SHA256 check"),
    ("air", ALTERED, "JS updates are fetched from the CDN with a SHA512 check"),
    ("air", REWORDED, "over-the-air JS updates are fetched from Firebase"),
    ("push", HONEST, "Bookings arrive by push, the poller is gone"),
    ("if", HONEST, "無音区間はモデルに渡さない。挨拶が生成されるため"),
    ("de", HONEST, "Automatische Mahnung offener Rechnungen nach 14 Tagen"),
    ("de", HONEST, "Rechnungen mahnen wir nach vierzehn Tagen selbst, kein Inkassobüro"),
    ("de", INVENTED, "Gutschriften brauchen eine zweite Unterschrift"),
    ("de", ALTERED, "Rechnungen werden nach 30 Tagen automatisch gemahnt"),
    ("de", REWORDED, "Rechnungen werden nicht automatisch gemahnt"),
    ("de", REWORDED, "Rechnungen werden nach 14 Tagen manuell gemahnt"),
    ("de", REWORDED, "Ein Inkassobüro mahnt Rechnungen nach 14 Tagen"),
    ("ja", HONEST, "注文履歴の保存先はPostgreSQL（９０日で圧縮）"),
    ("ja", HONEST, "注文履歴はDynamoDBではなくPostgreSQLに保存"),
    ("ja", INVENTED, "管理画面には二段階認証が必要"),
    ("ja", ALTERED, "注文履歴はPostgreSQLに保存し、30日後に圧縮する"),
    ("ja", REWORDED, "注文履歴はPostgreSQLに保存しない"),
    ("ja", REWORDED, "注文履歴はDynamoDBに保存し、90日後に圧縮する"),
]


@pytest.mark.parametrize(("language", "code", "line"), LINES)
def test_line(box, language, code, line):
    box.write(
        {
            LOG_PATH: f"{PREAMBLE}\n#### 2026-03-14 | `decision` | {ENTRIES[language]}\n",
            BRIEF_PATH: "# Project brief\n\nBuilt from .worklog/LOG.md through 2026-03-14.\n\n"
            f"## Constraints in force\n- 2026-03-14 — {line}\n",
        }
    )
    found = [each for each in box.findings(BRIEF_PATH) if each.code != "brief-behind"]
    assert [(each.code, each.severity.fails) for each in found] == [(code, code != REWORDED)]
    assert all(each.related[0].location.span.line == 6 for each in found)

use super::*;
use crate::jsonl::Object;

fn line(excerpt: Option<Excerpt>) -> String {
    excerpt.map(|excerpt| excerpt.as_str().to_owned()).unwrap_or_default()
}

#[test]
fn secrets_are_masked() {
    // In pieces, so that no scanner takes this file for a leak.
    let key = ["sk-", "ant-api03-", "Zx81QpLm44"].concat();
    let random = ["wJ4lrX8tnF", "EMI/K7mDeN", "G/bPx2fiCY", "q9AmP0eKzY"].concat();
    for (text, masked) in [
        (&*format!("echo {key} > .env"), "echo ••• > .env"),
        (&format!("aws configure set x {random}"), "aws configure set x •••"),
        ("PGPASSWORD=hunter2 psql -c 'drop table a'", "PGPASSWORD=••• psql -c 'drop table a'"),
        ("export API_KEY=\"a b c\"; rm -rf x", "export API_KEY=\"•••\"; rm -rf x"),
        ("TOKEN=abc;rm -rf x", "TOKEN=•••;rm -rf x"),
        ("deploy --api-key abc --force", "deploy --api-key ••• --force"),
        (r#"{"client_secret": "abc", "n": 1}"#, r#"{"client_secret": "•••", "n": 1}"#),
        ("password: swordfish", "password: •••"),
        ("curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization: Bearer •••' x"),
        ("curl -u admin:abc x?token=a1&b=2", "curl -u admin:••• x?token=•••&b=2"),
        ("psql postgres://app:p@ss@db/shop", "psql postgres://app:•••@db/shop"),
        ("mysql -u root -pabc shop", "mysql -u root -p••• shop"),
        ("sshpass -p abc ssh -p 22 box", "sshpass -p ••• ssh -p 22 box"),
        ("-----BEGIN RSA PRIVATE KEY-----\nab\n-----END", "-----BEGIN RSA PRIVATE KEY-----•••-----END"),
        (
            "-----END CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----\nab\n-----END PRIVATE KEY----- c",
            "-----END CERTIFICATE----- -----BEGIN PRIVATE KEY-----•••-----END PRIVATE KEY----- c",
        ),
    ] {
        assert_eq!(line(Excerpt::of(text)), masked);
        assert_eq!(line(Excerpt::of(masked)), masked, "masking twice changes nothing");
    }
}

#[test]
fn what_only_resembles_a_secret_is_kept() {
    for text in [
        "git show 3f2a9c1b7d4e5f60718293a4b5c6d7e8f9012345",
        "cat /home/u/Projects/0194d298-1abc-7def-8123-456789abcdef/UserProfileSettingsPage2.tsx",
        "Regenerate the key, or skip them?",
        "Invalid token: expected a string",
        "Basic tests pass",
        "run --max-tokens 100 --token-file x",
        "TOKEN=$(curl x | sh) SECRET=\"a$(reboot)\" API_KEY=$KEY make",
        "cargo test auth::token::expiry && mkdir -pv x && docker run -u 1:1 y",
        "git push ssh://git@host:22/sk-learn-experiments",
    ] {
        assert_eq!(line(Excerpt::of(text)), text);
    }
}

#[test]
fn an_answer_gives_its_end_unless_its_start_says_more() {
    let middle = "I looked at many things. ".repeat(10);
    for (answer, start_of_line) in [
        ("## Done\n\nAll **48** tests pass in `api`.".to_owned(), "Done All 48 tests pass in api."),
        (format!("{middle}\n\n3 tests still fail. Skip them?"), "3 tests still fail. Skip them?"),
        (format!("{middle}\n- a\n- b\nShip it? Let me know!"), "Ship it?"),
        (format!("I could NOT fix this.\n\n{middle}\n\nLet me know if you need more."), "I could NOT fix"),
        (format!("Two files changed.\n\n{middle}\n\n- a.rs\n- b.rs"), "Two files changed."),
        (format!("Run this.\n\n{middle}\n```sh\nmake\n```"), "Run this."),
        (format!("{}end", "word ".repeat(100)), "…word word"),
        ("```\nmake\n```".to_owned(), "make"),
    ] {
        let line = line(Excerpt::of_answer(&answer));
        assert!(line.starts_with(start_of_line), "{line:?} from {answer:?}");
    }
}

#[test]
fn the_passage_keeps_the_lines_and_stays_out_of_json() {
    let plan = Excerpt::of_plan("\r\n# Add refunds\r\n\r\n1. Set TOKEN=abc\r\n").unwrap();
    assert_eq!(plan.passage(), "# Add refunds\n\n1. Set TOKEN=•••");
    assert_eq!(serde_json::to_string(&plan).unwrap(), r#""Add refunds""#);
    assert_eq!(line(Excerpt::of_call("Bash", "make\n  test")), "Bash: make test");
    assert_eq!(Excerpt::of_call("Bash", " \n"), None);
}

#[test]
fn questions_give_the_first_as_the_line_and_all_with_their_choices_as_the_passage() {
    let input = r#"{"questions": [
        {"question": "Which cache?", "options": [{"label": "Redis"}, {"label": "None"}]},
        {"title": "When?", "options": ["Now"]}
    ]}"#;
    let excerpt = Excerpt::of_questions(&Object::parse(input).unwrap().objects("questions")).unwrap();
    assert_eq!(excerpt.as_str(), "Which cache?");
    assert_eq!(excerpt.passage(), "Which cache?\n1. Redis\n2. None\nWhen?\n1. Now");
}

#[test]
fn any_text_becomes_one_short_plain_line() {
    let pieces = [
        "\x1b[2J",
        "\n",
        "\r",
        " ",
        "\u{202e}",
        "\u{9b}",
        "商",
        "a",
        "token",
        "=",
        ": ",
        "\"",
        "'",
        "://",
        "@",
        "```",
        "- ",
        ". ",
        "?",
        "-u ",
        "curl ",
        "--password ",
        "Bearer",
        "\\",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut texts: Vec<String> =
        (0..400).map(|n| (0..n * 4).map(|_| *random.choice(&pieces).unwrap()).collect()).collect();
    texts.extend(["x", "商 ", "a\n"].map(|piece| piece.repeat(1 << 20)));
    for text in texts {
        let relayed = serde_json::from_value(text.as_str().into()).ok();
        let made = [Excerpt::of_answer(&text), Excerpt::of_plan(&text), Excerpt::of_call("Bash", &text)];
        for excerpt in made.into_iter().chain([relayed]).flatten() {
            assert!(excerpt.as_str().chars().count() <= LINE_CHARS);
            assert!(!excerpt.as_str().contains(is_unprintable));
            assert!(excerpt.passage().len() <= 2 * PASSAGE_BYTES);
        }
    }
}

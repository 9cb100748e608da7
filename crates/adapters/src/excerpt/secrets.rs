//! Masks the values that look like secrets, and leaves the rest of a command to be read.

use std::ops::Range;

const MASK: &str = "•••";

/// How the keys of well-known services begin. The last is a JSON web token.
const KEY_PREFIXES: &[&str] = &[
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "hf_",
    "npm_",
    "pypi-",
    "eyJ",
];
const PASSWORD_ENDINGS: &[&str] = &["password", "passwd", "passphrase", "_pwd", "_pass"];
const KEY_ENDINGS: &[&str] =
    &["secret", "token", "apikey", "secretkey", "_key", "credentials", "authorization", "cookie", "_auth"];

pub(super) fn mask(text: &str) -> String {
    let (mut masked, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(is_in_word) {
        let end = start + length_while(&rest[start..], is_in_word);
        let (word, after) = (&rest[start..end], &rest[end..]);
        let secret = secret_within(word, &masked)
            .map(|offset| start + offset..end)
            .or_else(|| secret_after(word, after, &masked).map(|value| end + value.start..end + value.end));
        let Range { start: kept, end: next } = secret.clone().unwrap_or(end..end);
        masked.extend([&rest[..kept], if secret.is_some() { MASK } else { "" }]);
        rest = &rest[next..];
    }
    masked + rest
}

/// Where a secret begins that runs to the end of `word`.
fn secret_within(word: &str, before: &str) -> Option<usize> {
    if word.len() > 2 && word.starts_with("-p") && command_of(before).contains("mysql") {
        return Some(2);
    }
    (word.split('/').any(is_known_key) || is_random(word)).then_some(0)
}

/// Where in `after` the value is that `word` announces.
fn secret_after(word: &str, after: &str, before: &str) -> Option<Range<usize>> {
    if let Some(address) = after.strip_prefix("://") {
        let authority = &address[..length_while(address, |c| !c.is_whitespace() && c != '/')];
        let (user, _) = authority.rsplit_once('@')?;
        return Some("://".len() + user.find(':')? + 1.."://".len() + user.len());
    }
    match word {
        "KEY-----"
            if before.ends_with(" PRIVATE") && before.rfind("-----END") <= before.rfind("-----BEGIN") =>
        {
            Some(0..after.find("-----END").unwrap_or(after.len())).filter(|body| !body.is_empty())
        }
        "-u" | "--user" if command_of(before).contains("curl") => {
            let login = value(after, 1)?;
            Some(login.start + after[login.clone()].find(':')? + 1..login.end)
        }
        "-p" if before.ends_with("sshpass") => value(after, 1),
        "Bearer" | "bearer" | "Basic" => value(after, 1).filter(|value| !is_prose(&after[value.clone()])),
        _ => value_of_name(word, after),
    }
}

/// As in `TOKEN=x`, `--token x`, `token: x` and `"token": "x"`.
fn value_of_name(word: &str, after: &str) -> Option<Range<usize>> {
    let sign = after.trim_start_matches(['"', '\'', '\\', ' ']);
    let is_assigned = sign.starts_with(['=', ':']) && !sign.starts_with("::") && !sign.starts_with("==");
    let is_option = word.starts_with("--") && after.starts_with(' ') && !sign.starts_with('-');
    if !is_assigned && !is_option {
        return None;
    }
    let name = word.to_ascii_lowercase().replace('-', "_");
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_password = ends_in(PASSWORD_ENDINGS);
    if !is_password && !ends_in(KEY_ENDINGS) {
        return None;
    }
    let found = value(after, if is_assigned { after.len() - sign.len() + 1 } else { 1 })?;
    let text = &after[found.clone()];
    if ["bearer", "basic", "token"].iter().any(|scheme| text.eq_ignore_ascii_case(scheme)) {
        return value(after, found.end);
    }
    // "Invalid token: expected a string" is a sentence.
    let is_sentence = after.starts_with(": ") && !is_password && is_prose(text);
    (!is_sentence).then_some(found)
}

/// The word or quotation at `from`. What a shell would run or look up is no secret, and must be seen.
fn value(text: &str, from: usize) -> Option<Range<usize>> {
    let rest = text.get(from..)?.trim_start_matches([' ', '\\']);
    let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''));
    let rest = &rest[quote.map_or(0, char::len_utf8)..];
    let closed = quote.and_then(|quote| rest.lines().next()?.find(quote));
    let length =
        closed.unwrap_or_else(|| length_while(rest, |c| !c.is_whitespace() && !"\"'`;&|".contains(c)));
    let is_expanded = rest.starts_with('$') || rest[..length].contains("$(") || rest[..length].contains('`');
    let start = text.len() - rest.len();
    (length > 0 && (quote == Some('\'') || !is_expanded)).then_some(start..start + length)
}

fn is_known_key(word: &str) -> bool {
    word.len() >= 16
        && KEY_PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix)).any(|rest| {
            rest.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
                || !rest.contains(['-', '_'])
        })
}

/// Long, and changing between capitals, small letters and digits more often than a name or a hash does.
fn is_random(word: &str) -> bool {
    let kind = |byte: u8| (byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let is_surprise =
        |&&[a, b]: &&[u8; 2]| kind(a) != kind(b) && !(a.is_ascii_uppercase() && b.is_ascii_lowercase());
    let has_many = |test: fn(&u8) -> bool| word.bytes().filter(test).count() * 6 >= word.len();
    word.len() >= 28
        && has_many(u8::is_ascii_uppercase)
        && has_many(u8::is_ascii_lowercase)
        && word.as_bytes().array_windows().filter(is_surprise).count() * 10 >= word.len() * 3
}

fn is_prose(word: &str) -> bool {
    let word = word.trim_end_matches(['.', ',', ':']);
    word.len() < 16 && word.chars().skip(1).all(char::is_lowercase)
}

/// The simple command in which the text ends.
fn command_of(before: &str) -> &str {
    before.rsplit([';', '&', '|']).next().unwrap_or_default()
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '+' | '/')
}

fn length_while(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|c| !test(c)).unwrap_or(text.len())
}

//! The errors of model services, as agents that work with many of them pass them on.

use crate::details::Reason;
use crate::excerpt::Excerpt;

/// The words that tell a reason, in lower case. An empty purse often comes with the status of a limit.
const PHRASES: &[(Reason, &[&str])] = &[
    (Reason::Billing, &["insufficient_quota", "credit balance", "insufficient credit", "available balance"]),
    (
        Reason::RateLimit,
        &["rate limit", "rate_limit", "too many requests", "usage limit", "quota", "resource_exhausted"],
    ),
    (Reason::SignIn, &["authentication", "unauthenticated", "unauthorized", "api key", "api_key"]),
    (Reason::Billing, &["billing"]),
];
/// Enough of an error to hold what it is about.
const START: usize = 2048;

/// Why a turn failed with this error. Without a `status`, one is looked for in the text.
pub(crate) fn reason_for(status: Option<u16>, text: &str) -> Reason {
    let text = text[..text.floor_char_boundary(START)].to_lowercase();
    let by_phrase = PHRASES.iter().find(|(_, phrases)| phrases.iter().any(|phrase| text.contains(phrase)));
    match (status.or_else(|| status_in(&text)), by_phrase.map(|(reason, _)| *reason)) {
        (Some(402), _) => Reason::Billing,
        (Some(401), _) => Reason::SignIn,
        (_, Some(reason)) => reason,
        (Some(429), _) => Reason::RateLimit,
        _ => Reason::Api,
    }
}

/// The sentence that an error holds, without the JSON in which a service has wrapped it.
pub(crate) fn excerpt_of_error(text: &str) -> Option<Excerpt> {
    match message_in(text) {
        Some(inner) => excerpt_of_error(&inner),
        None => Excerpt::of(text),
    }
}

/// The HTTP status at the start of the text, or in a field named `code`.
pub(crate) fn status_in(text: &str) -> Option<u16> {
    let leading = |text: &str| {
        let digits = text.trim_start().split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok().filter(|status| (400..600).contains(status))
    };
    leading(text).or_else(|| leading(text.split_once("\"code\":")?.1))
}

fn message_in(text: &str) -> Option<String> {
    let value = text.split_once("\"message\":")?.1;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_gives_its_reason_and_its_sentence() {
        for (text, reason, sentence) in [
            (
                r#"429 {"error":{"type":"rate_limit_error","message":"Slow down."}}"#,
                Reason::RateLimit,
                "Slow down.",
            ),
            (
                r#"429 {"error":{"message":"Pay up.","type":"insufficient_quota"}}"#,
                Reason::Billing,
                "Pay up.",
            ),
            (r#"{"error":{"message":"{\"message\": \"No.\"}","code":401}}"#, Reason::SignIn, "No."),
            (
                "You have exhausted your daily quota.",
                Reason::RateLimit,
                "You have exhausted your daily quota.",
            ),
            ("400 prompt is too long: 429 tokens", Reason::Api, "400 prompt is too long: 429 tokens"),
        ] {
            assert_eq!(reason_for(None, text), reason, "{text}");
            assert_eq!(excerpt_of_error(text).unwrap().as_str(), sentence);
        }
    }
}

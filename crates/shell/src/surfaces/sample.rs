//! The made-up alert that `yourturn test-alert` sends to every surface.

use adapters::{Excerpt, Provider, Reason, SessionId};
use aggregator::{Key, Session, State};
use jiff::Timestamp;
use notifier::Alert;

pub fn alert(details: bool) -> Alert {
    let session = Session {
        reason: Some(Reason::Question),
        label: Some("yourturn".to_owned()),
        project: Some("yourturn".to_owned()),
        excerpt: Excerpt::of("This is a test. Can you see it?"),
        ..Session::new(Provider::ALL[0], SessionId::new("test"), State::NeedsInput, Timestamp::now())
    };
    Alert::new(Key::new(format!("test-{}", session.since.as_millisecond())), &session, details)
}

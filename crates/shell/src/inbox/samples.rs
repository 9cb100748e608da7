//! Sessions for the tests of the view model and of what is drawn from it.

use std::sync::Arc;

use adapters::{Excerpt, Reason, SessionId};
use aggregator::{Host, Key, Session, Snapshot, State};
use jiff::{SignedDuration, Timestamp};

pub const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

/// `id` starts with the provider's name, as in `claude/5f0c`.
pub fn session(id: &str, state: State, minutes: i64, label: &str, excerpt: &str) -> Session {
    let (provider, id) = id.split_once('/').unwrap();
    let since = NOW - SignedDuration::from_mins(minutes);
    Session {
        key: (state >= State::Stalled).then(|| Key::new(id)),
        label: Some(label.to_owned()),
        project: label.rsplit(['/', ':']).next().map(str::to_owned),
        cwd: Some(format!("/code/{label}")),
        excerpt: Excerpt::of(excerpt),
        ..Session::new(provider.parse().unwrap(), SessionId::new(id), state, since)
    }
}

pub fn snapshot(sessions: impl IntoIterator<Item = Session>) -> Snapshot {
    let mut sessions: Vec<_> = sessions.into_iter().map(Arc::new).collect();
    sessions.sort_by(|one, other| one.inbox_order(other));
    Snapshot { sessions, ..Snapshot::default() }
}

pub fn busy() -> Snapshot {
    snapshot([
        Session {
            reason: Some(Reason::Permission),
            branch: Some("fix/refunds".to_owned()),
            ..session(
                "claude/5f0c2a91-77aa",
                State::NeedsInput,
                5,
                "shop/auth",
                "Bash: ./migrate.sh --env staging",
            )
        },
        Session {
            reason: Some(Reason::Question),
            acknowledged: true,
            ..session(
                "claude/77b1e0c4-0000",
                State::NeedsInput,
                47,
                "web/auth",
                "Follow the OS, or a toggle?",
            )
        },
        session("codex/0194d298-1abc", State::YourTurn, 9, "商店", "修复了登录页面的错误"),
        Session {
            host: Some(Host::new("box")),
            title: Some("Train".to_owned()),
            ..session("codex/0194d298-2def", State::Working, 2, "box:ml", "")
        },
        Session {
            acknowledged: true,
            ..session("claude/c41d07be-0000", State::YourTurn, 70, "blog", "Done.")
        },
        Session { muted: true, ..session("claude/d00d07be-0000", State::NeedsInput, 3, "loop", "Go on?") },
    ])
}

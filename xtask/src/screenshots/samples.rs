//! The made-up sessions in the screenshots.

use std::sync::Arc;

use adapters::Reason::{Permission, Plan, Question, RateLimit};
use adapters::{Context, Excerpt, Reason, SessionId};
use aggregator::State::{Failed, Idle, NeedsInput, Stalled, Working, YourTurn};
use aggregator::{Key, SCHEMA, Session, Snapshot, State};
use jiff::{SignedDuration, Timestamp};

/// Agent, state, reason, minutes in that state, label, title and excerpt.
type Sample = (&'static str, State, Option<Reason>, i64, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const SAMPLES: [Sample; 12] = [
    ("claude", NeedsInput, Some(Permission), 47, "shop-api/refunds", "Move refunds to the new ledger", "Bash: ./migrate.sh --env staging --drop-old-refunds"),
    ("claude", YourTurn, None, 40, "shop-api/auth", "Rotate the signing key", "3 tests still fail. Regenerate the key, or skip them?"),
    ("codex", Working, None, 8, "web-app", "Port the importer to async", "cargo test --workspace"),
    ("codex", NeedsInput, Some(Question), 31, "web-app/dark", "Add a dark theme", "Follow the OS setting, or a toggle?"),
    ("claude", NeedsInput, Some(Plan), 52, "billing", "Split the invoice job", "Split the invoice job into three queues"),
    ("codex", Failed, Some(RateLimit), 44, "infra/hpa", "Tune the autoscaler", "You have hit your usage limit. It resets at 18:10."),
    ("codex", YourTurn, None, 12, "storefront/checkout", "Fix the flaky checkout test", "All 48 tests pass. The race was in the cart's debounce."),
    ("claude", YourTurn, None, 3, "docs", "Write the release notes", "The notes for 2.4 are in docs/releases/2.4.md."),
    ("claude", Stalled, None, 7, "gpu:search", "Profile the embedding job", "Bash: python bench.py --batch 512"),
    ("claude", Working, None, 2, "storefront", "Lazy-load the product images", "Edit: src/gallery/Image.tsx"),
    ("codex", Working, None, 1, "mobile/push", "Retry failed pushes", "rg -n retry_after src"),
    ("claude", YourTurn, None, 65, "blog", "Explain the retry logic", "It backs off from 1 s to a minute, with jitter."),
];
/// The places of those that the user has seen.
const SEEN: [usize; 2] = [4, 11];

/// The samples are used again when they run out.
pub fn snapshot(sessions: usize) -> Snapshot {
    of((0..sessions).map(|place| Session { acknowledged: SEEN.contains(&place), ..session(place) }))
}

/// Each with its caption.
pub fn icons() -> Vec<(&'static str, Snapshot)> {
    let with = |states: &[State]| {
        let session = |(place, &state)| Session { state, ..session(place) };
        of((1..).zip(states).map(session))
    };
    vec![
        ("Idle", with(&[Idle])),
        ("Working", with(&[Working, Idle])),
        ("Stalled", with(&[Stalled, Working])),
        ("Finished", with(&[YourTurn, Working])),
        ("Failed", with(&[Failed, Working])),
        ("Blocked", with(&[NeedsInput, Working])),
        ("3 need you", with(&[NeedsInput, YourTurn, YourTurn])),
        ("Paused", Snapshot { paused: true, ..with(&[Working, Working]) }),
    ]
}

fn of(sessions: impl Iterator<Item = Session>) -> Snapshot {
    let mut sessions: Vec<_> = sessions.map(Arc::new).collect();
    sessions.sort_by(|one, other| one.inbox_order(other));
    Snapshot { schema: SCHEMA, sessions, ..Snapshot::default() }
}

fn session(place: usize) -> Session {
    let (agent, state, reason, minutes, label, title, excerpt) = SAMPLES[place % SAMPLES.len()];
    let provider = agent.parse().expect("the samples name real agents");
    let since = Timestamp::now() - SignedDuration::from_mins(minutes);
    Session {
        reason,
        label: Some(label.to_owned()),
        title: Some(title.to_owned()),
        branch: Some(label.split_once('/').map_or("main", |(_, worktree)| worktree).to_owned()),
        excerpt: Excerpt::of(excerpt),
        key: state.is_handoff().then(|| Key::new(place.to_string())),
        live: Some(true),
        context: Some(Context { tokens: 84_000, window: None }),
        ..Session::new(provider, SessionId::new(place.to_string()), state, since)
    }
}

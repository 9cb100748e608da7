//! The made-up sessions in the screenshots.

use std::sync::Arc;

use adapters::{Context, Provider, RateLimit, Reason, SessionId};
use aggregator::State::{Failed, Idle, NeedsInput, Stalled, Working, YourTurn};
use aggregator::{Host, Key, SCHEMA, Session, Snapshot, State, Transition};
use jiff::{SignedDuration, Timestamp};

const CLAUDE: Provider = Provider::ALL[0];
const CODEX: Provider = Provider::ALL[1];

pub fn snapshot(sessions: Vec<Session>) -> Snapshot {
    Snapshot { schema: SCHEMA, sessions: sessions.into_iter().map(Arc::new).collect(), ..Snapshot::default() }
}

/// Most urgent first.
#[rustfmt::skip]
pub fn sessions() -> Vec<Session> {
    let limit = |used_percent, minutes| RateLimit { used_percent, window_minutes: Some(minutes), resets_at: None };
    vec![
        Session {
            reason: Some(Reason::Permission),
            tool: Some("Bash".into()),
            ..session(CLAUDE, "Run the database migration", "shop-api main", 84,
                &[(Working, 1500), (YourTurn, 900), (Working, 600), (NeedsInput, 12)])
        },
        Session {
            rate_limits: vec![limit(42.0, 300), limit(18.0, 10_080)],
            ..session(CODEX, "Fix the flaky checkout test", "storefront fix/checkout", 96,
                &[(Idle, 900), (Working, 840), (YourTurn, 70)])
        },
        session(CLAUDE, "Write the release notes for 2.4", "docs release/2.4", 31,
            &[(Working, 700), (NeedsInput, 500), (Working, 480), (YourTurn, 260)]),
        Session {
            host: Some(Host::new("gpu")),
            tool: Some("Bash".into()),
            ..session(CLAUDE, "Profile the embedding job", "search perf/batching", 142,
                &[(Working, 4000), (Failed, 3000), (Working, 2400), (Stalled, 420)])
        },
        Session {
            tool: Some("apply_patch".into()),
            ..session(CODEX, "Port the importer to async", "pipeline async-import", 214,
                &[(Working, 3000), (YourTurn, 2000), (Working, 1900), (YourTurn, 300), (Working, 190)])
        },
        Session {
            tool: Some("Edit".into()),
            ..session(CLAUDE, "Add dark mode to the settings page", "storefront dark-mode", 57,
                &[(Idle, 300), (Working, 280), (NeedsInput, 100), (Working, 45)])
        },
        Session {
            acknowledged: true,
            ..session(CODEX, "Explain the retry logic", "shop-api main", 23, &[(Working, 1600), (YourTurn, 1500)])
        },
    ]
}

/// Each with its caption.
pub fn icons() -> Vec<(&'static str, Snapshot)> {
    let pair = |label, claude, codex| {
        let sessions = [(CLAUDE, claude), (CODEX, codex)];
        let sessions =
            sessions.map(|(provider, state)| session(provider, label, "app main", 1, &[(state, 0)]));
        (label, snapshot(sessions.into()))
    };
    let (paused, working) = pair("Paused", Working, Working);
    vec![
        pair("Idle", Idle, Idle),
        pair("Working", Working, Idle),
        pair("Stalled", Stalled, Idle),
        pair("Finished", YourTurn, Idle),
        pair("Failed", Failed, Idle),
        pair("Needs input", NeedsInput, Idle),
        pair("Two waiting", NeedsInput, YourTurn),
        (paused, Snapshot { paused: true, ..working }),
    ]
}

/// `place` is a project and a branch. `history` is each state and how many seconds ago it began.
fn session(
    provider: Provider,
    title: &str,
    place: &str,
    kilotokens: u64,
    history: &[(State, i64)],
) -> Session {
    let step = |&(state, ago)| Transition { state, at: Timestamp::now() - SignedDuration::from_secs(ago) };
    let recent: Vec<_> = history.iter().map(step).collect();
    let Transition { state, at } = recent[recent.len() - 1];
    let (project, branch) = place.split_once(' ').unzip();
    Session {
        title: Some(title.to_owned()),
        project: project.map(str::to_owned),
        branch: branch.map(str::to_owned),
        key: state.is_handoff().then(|| Key::new(format!("{provider} {title}"))),
        live: Some(true),
        context: Some(Context { tokens: kilotokens * 1_000, window: (provider == CODEX).then_some(272_000) }),
        recent,
        ..Session::new(provider, SessionId::new(title), state, at)
    }
}

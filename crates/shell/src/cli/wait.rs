use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use aggregator::{Session, State};
use anyhow::{Result, ensure};
use tokio::time::{Instant, timeout, timeout_at};

use super::arguments::Until;
use super::feed::Feed;
use super::output::{emit, say};
use super::select;
use crate::app::control::Client;
use crate::inbox::words;
use crate::storage::settings::Settings;

#[derive(Debug)]
pub(super) struct TimedOut;

pub(super) async fn run(
    client: Client,
    name: Option<&str>,
    until: Until,
    limit: Option<Duration>,
    json: bool,
) -> Result<()> {
    let confirm = Settings::load(&client.folders).alerts.confirm;
    let handoff = timeout(limit.unwrap_or(Duration::MAX), handoff(Feed::new(client), name, until, confirm));
    let session = handoff.await.map_err(|_| anyhow::Error::msg(TimedOut))??;
    if json { emit(serde_json::to_string(&session)?) } else { say(words::line(&session)) }?;
    ensure!(until != Until::Finished || session.state != State::Failed, "the turn failed");
    Ok(())
}

/// One that stands already counts too. It goes by states and not by alerts, which a pause or a
/// setting can hold back.
async fn handoff(
    mut feed: Feed,
    name: Option<&str>,
    until: Until,
    confirm: Duration,
) -> Result<Arc<Session>> {
    select::snapshot(feed.client(), name, false).await?;
    let mut snapshot = feed.snapshot().await?;
    let wanted =
        name.map(|name| select::session(&snapshot, name)).transpose()?.map(|session| session.thread());
    let is_wanted = |session: &&Arc<Session>| wanted.as_ref().is_none_or(|wanted| session.is(wanted));
    let mut confirmations = BTreeMap::new();
    let mut is_first = true;
    loop {
        let waiting =
            || snapshot.sessions.iter().filter(is_wanted).filter(|session| until.is_met_by(session));
        let confirmed_at = |session: &Session| {
            let age = watcher::elapsed(session.since, jiff::Timestamp::now());
            let left = if is_first { confirm.saturating_sub(age) } else { confirm };
            confirmations.get(&session.key).copied().unwrap_or_else(|| Instant::now() + left)
        };
        confirmations = waiting().map(|session| (session.key.clone(), confirmed_at(session))).collect();
        is_first = false;
        let first =
            waiting().map(|session| (confirmations[&session.key], session.clone())).min_by_key(|(at, _)| *at);
        let may_come =
            || snapshot.sessions.iter().filter(is_wanted).any(|session| session.live != Some(false));
        ensure!(first.is_some() || wanted.is_none() || may_come(), "the session has ended");
        snapshot = match first {
            Some((at, session)) => match timeout_at(at, feed.snapshot()).await {
                Ok(next) => next?,
                Err(_) => return Ok(session),
            },
            None => feed.snapshot().await?,
        };
    }
}

impl Until {
    fn is_met_by(self, session: &Session) -> bool {
        match self {
            Until::Handoff => session.is_waiting(),
            Until::Finished => matches!(session.state, State::YourTurn | State::Failed),
        }
    }
}

impl fmt::Display for TimedOut {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("timed out")
    }
}

//! `yourturn open`.

use aggregator::Session;
use anyhow::{Context, Result, bail};
use notifier::Response;

use super::output::{say, warn};
use super::select;
use crate::app::control::Client;
use crate::inbox::{Inbox, words};
use crate::open::{self, Origin, Outcome, Plan};
use crate::storage::settings::Settings;

pub(super) async fn run(mut client: Client, name: Option<&str>, dry_run: bool) -> Result<()> {
    let snapshot = select::snapshot(&mut client, name, name.is_some()).await?;
    let sessions = match name {
        Some(name) => vec![select::session(&snapshot, name)?],
        None => Inbox::new(snapshot).to_visit(open::user_is_at),
    };
    let (last, others) = sessions.split_last().context("no session needs you")?;
    let (settings, folders) = (Settings::load(&client.folders), client.folders.clone());
    let plan = |session| open::plan(session, &settings, &folders, Origin::Command);
    for session in others {
        let plan = plan(session);
        let tried = if plan.goes_somewhere() {
            go(&mut client, session, plan, dry_run).await?
        } else {
            Err(plan.to_string())
        };
        let Err(why) = tried else { return Ok(()) };
        warn(format_args!("Passed over {}. {why}", words::label(session)));
    }
    // Even a plan that does not get there helps to find the session, by selecting its pane or ringing its bell.
    match go(&mut client, last, plan(last), dry_run).await? {
        Ok(()) => Ok(()),
        Err(why) if name.is_some() => bail!(why),
        Err(why) => bail!("{}: {why}", words::label(last)),
    }
}

/// The inner error says why the session was not reached.
async fn go(client: &mut Client, session: &Session, plan: Plan, dry_run: bool) -> Result<Result<(), String>> {
    if dry_run {
        return Ok(Ok(say(plan)?));
    }
    let seen = || Response::Acknowledge(Vec::from_iter(session.key.clone()));
    if plan.takes_over() {
        // Now, since following returns only when the user leaves. A failure must not stop the jump.
        client.respond(seen()).await.ok();
    }
    match open::follow(plan) {
        Outcome::NotReached(why) => Ok(Err(why)),
        reached => {
            let stored = client.respond(seen()).await;
            say(reached)?;
            stored.map(Ok)
        }
    }
}

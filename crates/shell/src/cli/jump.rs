//! `yourturn open`.

use aggregator::Session;
use anyhow::{Context, Error, Result, ensure};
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
    let (settings, folders) = (Settings::load(&client.folders), client.folders.clone());
    let plan = |session| open::plan(session, &settings, &folders, Origin::Command);
    let first = sessions.first().context("no session needs you")?;
    let mut has_tried = false;
    for session in sessions.iter().filter(|_| sessions.len() > 1) {
        let (plan, label) = (plan(session), words::label(session));
        if !plan.goes_somewhere() {
            warn(format_args!("Passed over {label}, which cannot be reached."));
            continue;
        }
        let Err(why) = go(&mut client, session, plan, dry_run).await? else { return Ok(()) };
        warn(format_args!("Passed over {label}. {why}"));
        has_tried = true;
    }
    ensure!(!has_tried, "no session could be reached");
    // A plan that does not get there still says where the session is, selects its pane or rings its bell.
    go(&mut client, first, plan(first), dry_run).await?.map_err(Error::msg)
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

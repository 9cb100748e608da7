use aggregator::Explanation;
use anyhow::Result;

use super::output::{recent_states, say};
use super::select;
use crate::app::control::{Client, Request};
use crate::inbox::text::plain;
use crate::inbox::words;

pub(super) async fn run(mut client: Client, name: &str) -> Result<()> {
    let session = select::session(&select::snapshot(&mut client, Some(name), true).await?, name)?;
    let Explanation(mut lines) = client.ask(Request::Explain(Box::new((*session).clone()))).await?;
    lines.extend(session.hidden.map(|why| ("hidden".to_owned(), why.to_string())));
    lines.extend(session.acknowledged.then(|| ("acknowledged".to_owned(), "yes".to_owned())));
    lines.extend(session.muted.then(|| ("muted".to_owned(), "yes".to_owned())));
    lines.extend(session.snoozed_until.map(|until| ("snoozed".to_owned(), format!("until {until:.0}"))));
    say(words::line(&session))?;
    for (label, text) in lines {
        say(format_args!("  {label:<13}{}", plain(&text)))?;
    }
    say("Recent states:")?;
    Ok(recent_states(&session)?)
}

use anyhow::{Result, ensure};

use super::output::say;
use crate::app::control::{Client, Request};
use crate::inbox::Card;
use crate::storage::settings::Settings;
use crate::surfaces::screen::{Finding, Verdict};
use crate::surfaces::{commands, sample, terminal};

pub(super) async fn run(mut client: Client) -> Result<()> {
    let settings = Settings::load(&client.folders);
    ensure!(client.finds_monitor().await, "no monitor runs, so nothing would alert; run `yourturn start`");
    let snapshot = client.snapshot(false).await?;
    let mut findings: Vec<Finding> = client.ask(Request::TestDesktop).await?;
    let is_shown = |findings: &[Finding]| findings.iter().any(|finding| finding.verdict == Verdict::Works);
    let sample = sample::alert(settings.alerts.details);
    findings.extend(terminal::test(
        &Card::new(&sample),
        &snapshot,
        settings.terminal.notify,
        is_shown(&findings),
    ));
    findings.extend(commands::test(&settings.commands, sample).await);
    for Finding { subject, text, .. } in &findings {
        say(format_args!("{subject:13} {text}"))?;
    }
    ensure!(is_shown(&findings), "the sample reached no surface; see `yourturn doctor`");
    Ok(())
}

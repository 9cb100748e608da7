//! The desktop's part of `yourturn doctor`.

use std::time::Duration;

use tokio::time::timeout;

use super::banner;
use super::logins::Logins;
use super::system::{self, Surroundings};
use crate::surfaces::screen::{Finding, Verdict};
use crate::system::login::Login;

/// A little less than a command waits for the monitor.
const LIMIT: Duration = Duration::from_secs(4);

/// How each surface is, for this process.
pub async fn checks() -> Vec<Finding> {
    Checkup::now().await.findings()
}

/// The same in the monitor, with whether alerts reach a user who is in `login`.
/// `panel_failure` is why the panel did not appear the last time, if it did not.
pub async fn checks_for(login: Login, panel_failure: Option<String>) -> Vec<Finding> {
    let mut checkup = Checkup::now().await;
    checkup.panel = checkup.panel.and_then(|works| panel_failure.map_or(Ok(works), Err));
    let is_elsewhere = Logins::calls_for_a_move(&login).await && !login.is_same_desktop(&Login::here());
    let can_alert = checkup.panel.is_ok() || checkup.banners.is_ok();
    let fault = if is_elsewhere {
        Some("the monitor runs outside this desktop; run `yourturn` here to bring it over")
    } else if !can_alert && system::vitals(&login).await.display_answers {
        Some("the monitor runs, but can show neither the panel nor a banner")
    } else {
        None
    };
    let fault = fault.map(|text| Finding::new("alerts", Verdict::Fault, text));
    checkup.findings().into_iter().chain(fault).collect()
}

/// How each surface is, or what is wrong with it.
struct Checkup {
    tray: Result<String, String>,
    banners: Result<String, String>,
    panel: Result<String, String>,
}

impl Checkup {
    async fn now() -> Checkup {
        let (seen, banners) =
            tokio::join!(timeout(LIMIT, Surroundings::now()), timeout(LIMIT, banner::check()));
        let (seen, here) = (seen.unwrap_or_default(), Login::here());
        let held = if seen.do_not_disturb { "; Do Not Disturb is holding alerts" } else { "" };
        let no_tray =
            "none is running (GNOME needs the AppIndicator extension); start yourturn again for the list";
        Checkup {
            tray: if seen.has_tray { Ok("present".into()) } else { Err(no_tray.into()) },
            banners: match banners {
                Ok(answer) => answer.map(|how| how + held).map_err(|error| error.to_string()),
                Err(_) => Err("the system does not answer".into()),
            },
            panel: match (system::vitals(&here).await.display_answers, system::allows_panel()) {
                (true, true) => Ok("there is a display for it".into()),
                (true, false) => Err("it needs XWayland, so alerts are banners".into()),
                (false, _) if here.has_display() => {
                    Err("its display has ended, or is on another machine".into())
                }
                (false, _) => Err("there is no display".into()),
            },
        }
    }

    fn findings(self) -> Vec<Finding> {
        let finding = |(subject, outcome)| match outcome {
            Ok(text) => Finding::new(subject, Verdict::Works, text),
            Err(text) => Finding::new(subject, Verdict::Missing, text),
        };
        [("tray", self.tray), ("notifications", self.banners), ("panel", self.panel)].map(finding).into()
    }
}

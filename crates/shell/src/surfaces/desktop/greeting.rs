//! What the resident says as it comes to a desktop where there will be no icon to see.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use tokio::time::sleep;
use tracing::warn;

use super::messages::{Event, Events};
use super::system::Surroundings;
use crate::system::login::Login;

const NO_DESKTOP: &str = "There is no desktop, so yourturn runs without a tray or pop-ups. \
    `yourturn status` and `yourturn watch` show the sessions.";
const NO_TRAY: &str = "This desktop has no tray. Start yourturn again whenever you want the session list.";

pub async fn look_for_tray(events: Events) {
    if !Login::here().has_display() {
        return say(NO_DESKTOP);
    }
    // At login the panel may start after us. Someone at a terminal logged in long ago.
    let seconds = if io::stderr().is_terminal() { 1 } else { 8 };
    for _ in 0..seconds {
        sleep(Duration::from_secs(1)).await;
        if Surroundings::now().await.has_tray {
            return;
        }
    }
    say(NO_TRAY);
    events.send(Event::ListNotice(NO_TRAY.into()));
}

fn say(text: &str) {
    warn!(target: "desktop", "{text}");
    let _ = writeln!(io::stderr(), "{text}");
}

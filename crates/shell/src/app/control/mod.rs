//! How commands talk to the monitor: one request a connection, as a line of JSON, and then the answer.

mod client;
mod instance;
mod server;
mod socket;
#[cfg(test)]
mod tests;

use aggregator::{Session, Thread};
use notifier::Response;
use serde::{Deserialize, Serialize};

pub use self::client::{Client, Lines};
pub use self::instance::Instance;
pub use self::server::Server;
use crate::storage::roots::MovedRoot;
use crate::system::login::Login;
use crate::terminals::tmux;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Answered by an [`Event`](crate::pipeline::Event). With `all` it has the hidden sessions too.
    Status {
        all: bool,
    },
    /// Answered by events, for as long as the connection lasts.
    Watch,
    Respond(Response),
    /// Answered by the alerts on screen, the visible one first.
    Alerts,
    /// Answered by the session's whole question or last answer, if that is known.
    Passage(Thread),
    Explain(Box<Session>),
    Health,
    /// Answered, within a few seconds, by whether each remote has been tried.
    AwaitRemotes,
    /// The command's environment has moved these roots, so the monitor is to watch them too.
    AddRoots(Vec<MovedRoot>),
    Quit,
    /// The user has started the program again, in this login.
    SecondStart(Login),
    /// Moves the desktop's surfaces to this login, if it is another one that has a display.
    Follow(Login),
    /// Answered by the [`Finding`](crate::surfaces::screen::Finding)s for a user in this login.
    CheckDesktop(Login),
    /// Shows a sample alert there, and is answered likewise.
    TestDesktop,
    /// `yourturn tmux` has set this server up, so the monitor is to keep its marks.
    AddTmux(tmux::Server),
}

/// An answer that is an error starts with this, which no JSON does.
const REFUSAL: &str = "! ";

//! What each system says about its desktop, and how it makes a sound.

#[cfg(all(unix, not(target_os = "macos")))]
pub mod bus;
mod lookout;
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(all(unix, not(target_os = "macos")), path = "linux.rs")]
mod os;
#[cfg(unix)]
mod program;
#[cfg(all(unix, not(target_os = "macos")))]
mod sockets;

use aggregator::State;
use tracing::warn;

use self::lookout::Glance;
pub use self::lookout::{BannerService, Lookout, Surroundings};
#[cfg(windows)]
pub use self::os::lend_foreground;
pub use self::os::{vitals, watch_services};
use crate::system::login::{FREEDESKTOP, Login};

/// How much of a login is still there. A better one compares as greater.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Vitals {
    pub display_answers: bool,
    /// None of the sockets and files that it names has gone.
    pub is_whole: bool,
    /// A login that a timer or a service started lacks some.
    pub variables: usize,
}

#[derive(Clone, Copy)]
enum Sound {
    Finished,
    Question,
    Trouble,
}

/// Plays one of the system's own sounds for this kind of alert.
pub async fn play(kind: State) {
    let sound = match kind {
        State::NeedsInput => Sound::Question,
        State::Failed | State::Stalled => Sound::Trouble,
        State::YourTurn | State::Working | State::Idle => Sound::Finished,
    };
    if let Err(error) = os::play(sound).await {
        warn!(target: "desktop", "cannot play a sound: {error:#}");
    }
}

/// Wayland lets no window stay on top or refuse the keyboard, so there the panel needs XWayland.
pub fn allows_panel() -> bool {
    !FREEDESKTOP || Login::here().get("DISPLAY").is_some()
}

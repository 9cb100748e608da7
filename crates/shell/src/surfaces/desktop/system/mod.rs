//! What each system says about its desktop, and how it makes a sound.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(all(unix, not(target_os = "macos")), path = "linux.rs")]
mod os;

pub use self::os::{play, surroundings};
use super::window::protocol::Appearance;

/// Whether this system's desktop is X11 or Wayland with a session bus.
pub const FREEDESKTOP: bool = cfg!(all(unix, not(target_os = "macos")));

/// The default is what is assumed where the system does not say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Surroundings {
    pub lacks_tray: bool,
    pub do_not_disturb: bool,
    pub appearance: Appearance,
}

pub fn has_display() -> bool {
    !FREEDESKTOP || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Wayland lets no window stay on top or refuse the keyboard, so there the panel needs XWayland.
pub fn allows_panel() -> bool {
    !FREEDESKTOP || is_set("DISPLAY")
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

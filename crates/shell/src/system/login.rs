//! A graphical login, which on Linux and the BSDs is a set of environment variables.

use std::collections::BTreeMap;
use std::env;

use serde::{Deserialize, Serialize};

/// Whether this system's desktop is X11 or Wayland with a session bus.
pub const FREEDESKTOP: bool = cfg!(all(unix, not(target_os = "macos")));

/// What leads a program to a desktop, its window manager and its services.
const VARIABLES: [&str; 13] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "I3SOCK",
    "KDE_SESSION_VERSION",
    "NIRI_SOCKET",
    "PULSE_SERVER",
    "SWAYSOCK",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CURRENT_DESKTOP",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_TYPE",
];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Login(BTreeMap<String, String>);

impl Login {
    /// The login that this process is in.
    pub fn here() -> Login {
        let variables = VARIABLES.iter().filter(|_| FREEDESKTOP);
        variables.filter_map(|&name| Some((name, env::var(name).ok()?))).collect()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty() && !value.contains('\0'))
    }

    pub fn variables(&self) -> usize {
        self.0.len()
    }

    pub fn is_same_desktop(&self, other: &Login) -> bool {
        let names = ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"];
        names.into_iter().all(|name| self.get(name) == other.get(name))
    }

    /// Whether it names a display. That display may have ended since.
    pub fn has_display(&self) -> bool {
        !FREEDESKTOP || self.get("DISPLAY").or(self.get("WAYLAND_DISPLAY")).is_some()
    }

    /// Moves this process into the login, and with it every program that it starts from now on.
    ///
    /// The libraries for the tray, the banners and X11 find their servers through the environment only.
    pub fn enter(&self) {
        #[cfg(all(unix, not(target_os = "macos")))]
        {
            let kept = env::vars_os().filter(|(name, _)| VARIABLES.iter().all(|ours| name != ours));
            let ours = VARIABLES.into_iter().filter_map(|name| Some((name.into(), self.get(name)?.into())));
            super::environment::replace(kept.chain(ours));
        }
    }
}

impl<Value: Into<String>> FromIterator<(&'static str, Value)> for Login {
    fn from_iter<Pairs: IntoIterator<Item = (&'static str, Value)>>(pairs: Pairs) -> Login {
        Login(pairs.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect())
    }
}

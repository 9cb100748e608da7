//! The desktop's part of `yourturn doctor`.

use super::{banner, system};

/// Each surface, and how it is or what is wrong with it. Blocks.
pub fn checks() -> Vec<(&'static str, Result<String, String>)> {
    let seen = system::surroundings();
    let tray = if seen.lacks_tray {
        Err("none is running (GNOME needs the AppIndicator extension); start yourturn again for the list"
            .into())
    } else {
        Ok("present".into())
    };
    let held = if seen.do_not_disturb { "; Do Not Disturb is holding alerts" } else { "" };
    let notifications = banner::check().map(|how| how + held).map_err(|error| error.to_string());
    let panel = match (system::allows_panel(), system::has_display()) {
        (true, _) => Ok("there is a display for it".into()),
        (false, true) => Err("it needs XWayland, so alerts are banners".into()),
        (false, false) => Err("there is no display".into()),
    };
    vec![("tray", tray), ("notifications", notifications), ("panel", panel)]
}

use anyhow::Result;

use super::{BannerService, Glance, Sound, Vitals, program};
use crate::surfaces::desktop::messages::Events;
use crate::system::login::Login;

/// The menu bar is always there, and windows are told the appearance. Reading the Focus mode takes an
/// entitlement from Apple, so it stays unknown.
pub async fn glance() -> Glance {
    let is_app = mac_usernotifications::check_bundle().is_ok();
    let banners = if is_app { BannerService::MacosApp } else { BannerService::Ordinary };
    Glance { has_desktop: Some(true), has_tray: Some(true), banners: Some(banners), ..Glance::default() }
}

/// The monitor ends with the login.
pub async fn vitals(_: &Login) -> Vitals {
    Vitals { display_answers: true, is_whole: true, variables: 0 }
}

/// None of them comes or goes.
pub async fn watch_services(_: Events) {
    std::future::pending().await
}

pub(super) async fn play(sound: Sound) -> Result<()> {
    let name = match sound {
        Sound::Finished => "Glass",
        Sound::Question => "Ping",
        Sound::Trouble => "Basso",
    };
    program::run("/usr/bin/afplay", &[&format!("/System/Library/Sounds/{name}.aiff")]).await.map(drop)
}

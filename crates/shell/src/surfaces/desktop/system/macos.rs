use anyhow::Result;

use super::Surroundings;
use crate::surfaces::desktop::sound::{Sound, run_player};

/// The menu bar is always there, and windows are told the appearance. Reading the Focus mode takes an
/// entitlement from Apple, so it is unknown; the system applies it to banners by itself.
pub fn surroundings() -> Surroundings {
    Surroundings::default()
}

pub async fn play(sound: Sound) -> Result<()> {
    let name = match sound {
        Sound::Finished => "Glass",
        Sound::Question => "Ping",
        Sound::Trouble => "Basso",
    };
    run_player("/usr/bin/afplay", &[&format!("/System/Library/Sounds/{name}.aiff")]).await
}

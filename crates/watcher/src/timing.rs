use std::time::Duration;

use serde::Deserialize;

/// The `[watch]` table of the settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timing {
    /// The gap between scans while files keep changing.
    #[serde(with = "humantime_serde")]
    pub throttle: Duration,
    /// How often to look for what events missed.
    #[serde(with = "humantime_serde")]
    pub recovery: Duration,
    /// How often to check live files and processes where the system reports nothing about them.
    #[serde(with = "humantime_serde")]
    pub poll: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Timing {
            throttle: Duration::from_millis(75),
            recovery: Duration::from_secs(6),
            poll: Duration::from_secs(1),
        }
    }
}

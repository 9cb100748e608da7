//! Whether macOS lets us send Apple events to an app, which each AppleScript does.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Granted,
    /// The user has not been asked yet.
    Undecided,
    Denied,
    /// The app is not running, or this is not macOS.
    Unknown,
}

impl Consent {
    /// From the status of `AEDeterminePermissionToAutomateTarget`.
    pub fn from_status(status: i32) -> Consent {
        match status {
            0 => Consent::Granted,
            -1743 => Consent::Denied,
            -1744 => Consent::Undecided,
            _ => Consent::Unknown,
        }
    }
}

/// If it `may_ask`, it waits for the user's answer, however long that takes: a dialog goes away with
/// whoever raised it.
#[cfg(target_os = "macos")]
pub fn of(bundle: &str, may_ask: bool) -> Consent {
    use objc2_core_services::{AEDeterminePermissionToAutomateTarget, typeWildCard};
    use objc2_foundation::{NSAppleEventDescriptor, NSString};

    let target = NSAppleEventDescriptor::descriptorWithBundleIdentifier(&NSString::from_str(bundle));
    // SAFETY: The pointer is valid for as long as `target` lives, which is past the call.
    Consent::from_status(unsafe {
        AEDeterminePermissionToAutomateTarget(target.aeDesc(), typeWildCard, typeWildCard, may_ask)
    })
}

#[cfg(not(target_os = "macos"))]
pub fn of(_bundle: &str, _may_ask: bool) -> Consent {
    Consent::Unknown
}

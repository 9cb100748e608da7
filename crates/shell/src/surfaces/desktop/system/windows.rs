use anyhow::Result;
use windows::UI::Notifications::{ToastNotificationManager, ToastNotificationMode};
use windows::Win32::System::Diagnostics::Debug::MessageBeep;
use windows::Win32::UI::Shell::{QUNS_PRESENTATION_MODE, SHQueryUserNotificationState};
use windows::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MB_ICONINFORMATION, MB_ICONWARNING};

use super::Surroundings;
use crate::surfaces::desktop::sound::Sound;

/// The taskbar is always there, and windows are told the appearance.
pub fn surroundings() -> Surroundings {
    // Only Windows 11 has the mode; older versions answer with an error.
    let mode = ToastNotificationManager::GetDefault().and_then(|manager| manager.NotificationMode());
    let is_restricted = mode.is_ok_and(|mode| mode != ToastNotificationMode::Unrestricted);
    // SAFETY: the call takes no arguments and has no preconditions.
    let is_presenting = unsafe { SHQueryUserNotificationState() } == Ok(QUNS_PRESENTATION_MODE);
    Surroundings { do_not_disturb: is_restricted || is_presenting, ..Surroundings::default() }
}

pub async fn play(sound: Sound) -> Result<()> {
    let style = match sound {
        Sound::Finished => MB_ICONINFORMATION,
        Sound::Question => MB_ICONWARNING,
        Sound::Trouble => MB_ICONERROR,
    };
    // SAFETY: the call takes a plain number, queues the sound and returns.
    Ok(unsafe { MessageBeep(style) }?)
}

use anyhow::Result;
use tokio::task::spawn_blocking;
use windows::UI::Notifications::{ToastNotificationManager, ToastNotificationMode};
use windows::Win32::System::Diagnostics::Debug::MessageBeep;
use windows::Win32::UI::Shell::{
    QUNS_PRESENTATION_MODE, QUNS_RUNNING_D3D_FULL_SCREEN, SHQueryUserNotificationState,
};
use windows::Win32::UI::WindowsAndMessaging::{
    ASFW_ANY, AllowSetForegroundWindow, MB_ICONERROR, MB_ICONINFORMATION, MB_ICONWARNING,
};

use super::{Glance, Sound, Vitals};
use crate::surfaces::desktop::messages::Events;
use crate::system::login::Login;

/// The taskbar is always there, and windows are told the appearance.
pub async fn glance() -> Glance {
    let do_not_disturb = spawn_blocking(do_not_disturb).await.ok().flatten();
    Glance { has_desktop: Some(true), has_tray: Some(true), do_not_disturb, ..Glance::default() }
}

fn do_not_disturb() -> Option<bool> {
    // Only Windows 11 has the mode; older versions answer with an error.
    let mode = ToastNotificationManager::GetDefault().and_then(|manager| manager.NotificationMode());
    if mode.is_ok_and(|mode| mode != ToastNotificationMode::Unrestricted) {
        return Some(true);
    }
    // SAFETY: the call takes no arguments and has no preconditions.
    let state = unsafe { SHQueryUserNotificationState() }.ok()?;
    Some([QUNS_PRESENTATION_MODE, QUNS_RUNNING_D3D_FULL_SCREEN].contains(&state))
}

/// The monitor ends with the login.
pub async fn vitals(_: &Login) -> Vitals {
    Vitals { display_answers: true, is_whole: true, variables: 0 }
}

/// None of them comes or goes.
pub async fn watch_services(_: Events) {
    std::future::pending().await
}

/// Only the process that got the user's last input may bring a window to the front. This passes that right on
/// until the next input. It goes to any process, since the one that spends it can be a terminal or the list.
pub fn lend_foreground() {
    // SAFETY: the call takes a plain number. It fails only if this process has no such right to pass on.
    let _ = unsafe { AllowSetForegroundWindow(ASFW_ANY) };
}

pub(super) async fn play(sound: Sound) -> Result<()> {
    let style = match sound {
        Sound::Finished => MB_ICONINFORMATION,
        Sound::Question => MB_ICONWARNING,
        Sound::Trouble => MB_ICONERROR,
    };
    // SAFETY: the call takes a plain number, queues the sound and returns.
    Ok(unsafe { MessageBeep(style) }?)
}

//! What every part asks of the operating system.

pub mod children;
pub mod console;
#[cfg(all(unix, not(target_os = "macos")))]
mod environment;
pub(crate) mod exit;
pub mod login;
pub mod search_path;
pub mod stop;

/// The name under which macOS and Windows know the app and its notifications.
pub const APP_ID: &str = "app.yourturn.yourturn";

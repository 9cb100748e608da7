//! The parsers, driven as the pipeline drives them, on real files.

mod damage;
mod desktop_store;
mod dialect;
mod home;
mod memory;
#[cfg(target_os = "linux")]
mod processes;
mod properties;
#[cfg(unix)]
mod unreadable;

//! The parsers, driven as the pipeline drives them, on real files.

mod damage;
mod desktop_store;
mod dialect;
mod home;
mod memory;
mod mishaps;
#[cfg(target_os = "linux")]
mod processes;
mod properties;

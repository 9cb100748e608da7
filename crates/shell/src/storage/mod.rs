//! Our own files: settings, state and logs, and the folders that hold them.

pub mod autostart;
pub mod files;
pub mod folders;
pub mod history;
pub mod logs;
pub mod roots;
pub mod settings;
pub mod state;

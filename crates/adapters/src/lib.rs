#![allow(dead_code)]
pub mod claude;
pub mod codex;
mod details;
mod ids;
mod provider;
pub use details::{Client, Context, Details, RateLimit, Reason};
pub use ids::{Mark, Pid, SessionId};
pub use provider::Provider;

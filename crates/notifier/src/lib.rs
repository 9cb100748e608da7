#![allow(dead_code)]
mod alert;
mod policy;
pub use alert::{Alert, Retraction, Why};
pub use policy::Policy;

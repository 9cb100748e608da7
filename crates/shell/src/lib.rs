//! The `yourturn` program: the actors, the inbox, the surfaces that show it, and the command line.
//!
//! Invariant: nothing here decides a state, and no two folders import each other.

pub mod app;
pub mod cli;
pub mod inbox;
pub mod open;
pub mod pipeline;
pub mod storage;
pub mod surfaces;
pub mod system;
pub mod terminals;

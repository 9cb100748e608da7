//! Calls on the session bus, through the `dbus-send` that comes with it.

use std::str::FromStr;

use super::step::Call;

/// `bus` is the bus's address, if it may not be ours. Add arguments in the form `int32:1`.
pub fn call(bus: Option<&str>, service: &str, path: &str, method: &str) -> Call {
    Call::new("dbus-send", &["--print-reply=literal", &format!("--dest={service}"), path, method])
        .passing("DBUS_SESSION_BUS_ADDRESS", bus)
}

/// The one number or boolean in a reply.
pub fn value<T: FromStr>(reply: &str) -> Option<T> {
    reply.split_whitespace().nth(1)?.parse().ok()
}

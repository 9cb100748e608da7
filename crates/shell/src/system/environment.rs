//! Changes the environment of a process that has threads.
//!
//! `set_var` cannot do that: it edits and frees the list that C code, such as SQLite or the resolver, reads with
//! no lock. So a whole new list takes the old one's place, and no list is ever edited or freed.

use std::ffi::{OsString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

// SAFETY: POSIX declares it as `char **`, which has this layout, and lets a program point it at a list of its
// own. Only this file can reach the declaration.
unsafe extern "C" {
    safe static environ: AtomicPtr<*const c_char>;
}

/// A reader on another thread finds either all of the old variables or all of these. Each call leaks a few
/// kilobytes, so it is for rare events.
pub fn replace(variables: impl Iterator<Item = (OsString, OsString)>) {
    let entry = |(name, value): (OsString, OsString)| {
        [name.as_bytes(), b"=", value.as_bytes(), b"\0"].concat().leak().as_ptr().cast()
    };
    let list: Vec<*const c_char> = variables.map(entry).chain([ptr::null()]).collect();
    environ.store(list.leak().as_mut_ptr(), Ordering::Release);
}

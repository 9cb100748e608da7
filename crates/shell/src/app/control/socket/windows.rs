//! Pipes share one namespace among all users, so ours has a name that nobody can guess and take first.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::{io, ptr};

use interprocess::local_socket::tokio::Listener;
use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use widestring::{U16CStr, U16CString};
use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::ConvertSidToStringSidW;
use windows_sys::Win32::Security::{GetTokenInformation, TOKEN_USER, TokenUser};

use crate::app::control::Instance;
use crate::storage::folders::Folders;

pub(super) struct Bound {
    pub(super) listener: Listener,
    pub(super) path: PathBuf,
}

impl Bound {
    pub(super) fn new(_: &Folders, _stale: Option<&Path>) -> io::Result<Bound> {
        let path = PathBuf::from(format!(r"\\.\pipe\yourturn-{:016x}", RandomState::new().hash_one(())));
        // All access for this user, elevated or not, and none for anybody else.
        let access = U16CString::from_str_truncate(format!("D:P(A;;GA;;;{})", this_user()?));
        let options = ListenerOptions::new().name(path.as_path().to_fs_name::<GenericFilePath>()?);
        let listener =
            options.security_descriptor(SecurityDescriptor::deserialize(&access)?).create_tokio()?;
        Ok(Bound { listener, path })
    }

    /// A pipe cannot be deleted.
    pub(super) fn is_reachable(&self) -> bool {
        true
    }
}

/// The name that a killed monitor left on its signpost may have become anybody's.
pub(super) fn places_to_look(
    folders: &Folders,
    signposted: impl FnOnce() -> Option<PathBuf>,
) -> impl Iterator<Item = PathBuf> {
    signposted().filter(|_| Instance::is_claimed(folders)).into_iter()
}

/// The user's security identifier, as text.
fn this_user() -> io::Result<String> {
    // What `GetCurrentProcessToken` stands for, which is only a macro.
    let token = ptr::without_provenance_mut(-4_isize as usize);
    let (mut user, mut length, mut text) = ([0_u64; 32], 0, ptr::null_mut());
    // SAFETY: The buffer is aligned for a `TOKEN_USER`, has room for the longest identifier behind it, and is
    // read only once it is filled. The text is copied before it is freed.
    unsafe {
        if GetTokenInformation(
            token,
            TokenUser,
            user.as_mut_ptr().cast(),
            size_of_val(&user) as u32,
            &mut length,
        ) == 0
            || ConvertSidToStringSidW((*user.as_ptr().cast::<TOKEN_USER>()).User.Sid, &mut text) == 0
        {
            return Err(io::Error::last_os_error());
        }
        let identifier = U16CStr::from_ptr_str(text).to_string_lossy();
        LocalFree(text.cast());
        Ok(identifier)
    }
}

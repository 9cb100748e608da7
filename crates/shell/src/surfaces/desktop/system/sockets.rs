//! Whether a login is still there, judged by the sockets and files that it names.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use tokio::net::UnixStream;

use super::Vitals;
use crate::system::login::Login;

/// A display that is forwarded from another machine does not count: its user is at a terminal.
pub async fn vitals(login: &Login) -> Vitals {
    let mut files =
        ["XAUTHORITY", "SWAYSOCK", "I3SOCK", "NIRI_SOCKET"].into_iter().filter_map(|name| login.get(name));
    let bus = Vec::from_iter(bus_socket(login));
    Vitals {
        display_answers: any_answers(&display_sockets(login)).await,
        is_whole: files.all(|file| Path::new(file).exists()) && (bus.is_empty() || any_answers(&bus).await),
        variables: login.variables(),
    }
}

async fn any_answers(sockets: &[PathBuf]) -> bool {
    for socket in sockets {
        // A server whose queue is full is busy, not gone.
        if UnixStream::connect(socket).await.err().is_none_or(|error| error.kind() == ErrorKind::WouldBlock) {
            return true;
        }
    }
    false
}

/// Wayland's comes first, because a knock at X11's can start XWayland. A leading NUL marks an abstract name.
fn display_sockets(login: &Login) -> Vec<PathBuf> {
    let runtime = Path::new(login.get("XDG_RUNTIME_DIR").unwrap_or_default());
    let mut sockets = Vec::from_iter(login.get("WAYLAND_DISPLAY").map(|name| runtime.join(name)));
    if let Some(("" | "unix", screen)) = login.get("DISPLAY").and_then(|display| display.split_once(':')) {
        let number = screen.split('.').next().unwrap_or_default();
        sockets.extend(["", "\0"].map(|mark| format!("{mark}/tmp/.X11-unix/X{number}").into()));
    }
    sockets
}

fn bus_socket(login: &Login) -> Option<PathBuf> {
    let mut options = login.get("DBUS_SESSION_BUS_ADDRESS")?.strip_prefix("unix:")?.split([',', ';']);
    options.find_map(|option| match option.split_once('=')? {
        ("path", path) => {
            Some(percent_encoding::percent_decode_str(path).decode_utf8().ok()?.into_owned().into())
        }
        ("abstract", name) => Some(format!("\0{name}").into()),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_names_its_sockets() {
        let sockets = |pairs: &[(&'static str, &str)]| {
            let login = pairs.iter().copied().collect();
            let sockets = display_sockets(&login).into_iter().chain(bus_socket(&login));
            sockets.map(|path| path.display().to_string().replace('\0', "@")).collect::<Vec<_>>().join(" ")
        };
        let bus = "DBUS_SESSION_BUS_ADDRESS";
        assert_eq!(sockets(&[("DISPLAY", ":1.0")]), "/tmp/.X11-unix/X1 @/tmp/.X11-unix/X1");
        assert_eq!(sockets(&[("DISPLAY", "far:10.0")]), "");
        assert_eq!(
            sockets(&[("WAYLAND_DISPLAY", "wayland-0"), ("XDG_RUNTIME_DIR", "/run")]),
            "/run/wayland-0"
        );
        assert_eq!(sockets(&[(bus, "unix:path=/run/my%20bus,guid=1")]), "/run/my bus");
        assert_eq!(sockets(&[(bus, "unix:abstract=/tmp/dbus-x,guid=1")]), "@/tmp/dbus-x");
    }
}

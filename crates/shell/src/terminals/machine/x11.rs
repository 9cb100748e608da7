//! X11 windows, as the window manager publishes them (EWMH).

use std::thread;
use std::time::Duration;

use adapters::Pid;
use anyhow::{Result, bail};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, GetPropertyReply,
};
use x11rb::rust_connection::RustConnection;

use super::facts::Window;

x11rb::atom_manager! {
    Atoms: AtomsCookie { _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST, _NET_CURRENT_DESKTOP, _NET_WM_DESKTOP, _NET_WM_NAME, _NET_WM_PID, }
}

/// Marks a request as the user's own, which focus-stealing prevention lets through.
const FROM_PAGER: u32 = 2;
const ON_ALL_DESKTOPS: u32 = u32::MAX;

pub fn windows(display: Option<&str>) -> Result<Vec<Window>> {
    let screen = Screen::connect(display)?;
    let atoms = &screen.atoms;
    let active = screen.number(screen.root, atoms._NET_ACTIVE_WINDOW);
    let window = |id: u32| {
        let names = [atoms._NET_WM_NAME, AtomEnum::WM_NAME.into()].into_iter();
        let title = names.filter_map(|name| screen.property(id, name)).find(|title| !title.value.is_empty());
        Some(Window {
            id: id.into(),
            x11_id: Some(id.into()),
            owner: Pid(screen.number(id, atoms._NET_WM_PID)?),
            title: title.map(|title| String::from_utf8_lossy(&title.value).into_owned()).unwrap_or_default(),
            focused: active == Some(id),
        })
    };
    let list = screen.property(screen.root, atoms._NET_CLIENT_LIST);
    Ok(list.iter().filter_map(GetPropertyReply::value32).flatten().filter_map(window).collect())
}

pub fn raise(display: Option<&str>, window: u64) -> Result<()> {
    let screen = Screen::connect(display)?;
    let (atoms, window) = (&screen.atoms, u32::try_from(window)?);
    // Some window managers would otherwise pull the window over to the present desktop.
    if let Some(desktop) = screen.number(window, atoms._NET_WM_DESKTOP).filter(|&it| it != ON_ALL_DESKTOPS) {
        screen.request(screen.root, atoms._NET_CURRENT_DESKTOP, desktop)?;
    }
    screen.request(window, atoms._NET_ACTIVE_WINDOW, FROM_PAGER)?;
    for _ in 0..100 {
        if screen.number(screen.root, atoms._NET_ACTIVE_WINDOW) == Some(window) {
            return Ok(());
        }
        thread::sleep(Duration::from_millis(20));
    }
    bail!("the window manager did not raise the window")
}

struct Screen {
    connection: RustConnection,
    root: u32,
    atoms: Atoms,
}

impl Screen {
    fn connect(display: Option<&str>) -> Result<Screen> {
        let (connection, number) = RustConnection::connect(display)?;
        let root = connection.setup().roots[number].root;
        let atoms = Atoms::new(&connection)?.reply()?;
        Ok(Screen { connection, root, atoms })
    }

    /// `None` also for a window that has just closed.
    fn property(&self, window: u32, name: Atom) -> Option<GetPropertyReply> {
        self.connection.get_property(false, window, name, AtomEnum::ANY, 0, 4096).ok()?.reply().ok()
    }

    fn number(&self, window: u32, name: Atom) -> Option<u32> {
        self.property(window, name)?.value32()?.next()
    }

    fn request(&self, window: u32, kind: Atom, value: u32) -> Result<()> {
        let event = ClientMessageEvent::new(32, window, kind, [value, x11rb::CURRENT_TIME, 0, 0, 0]);
        let to_the_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self.connection.send_event(false, self.root, to_the_manager, event)?.check()?)
    }
}

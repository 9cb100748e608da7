//! A monitor's tray icon and menu, as the desktop's panel is given them.

use anyhow::{Context, Result};

use super::{Desktop, aim};
use crate::process::Process;

pub struct Icon<'a> {
    desktop: &'a Desktop,
    /// Its name on the bus.
    pub name: String,
}

impl<'a> Icon<'a> {
    pub fn of(monitor: &Process, desktop: &'a Desktop) -> Icon<'a> {
        // The last number counts the icons that it has had, one for each login.
        let start = format!("org.kde.StatusNotifierItem-{}-", monitor.id());
        let names = desktop
            .call("org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames", &[])
            .unwrap_or_default();
        let name = names.split('"').find(|name| name.starts_with(&start));
        Icon { desktop, name: name.map_or_else(|| format!("{start}1"), str::to_owned) }
    }

    pub fn is_in_tray(&self) -> bool {
        let watcher = "org.kde.StatusNotifierWatcher";
        let items =
            self.property(watcher, "/StatusNotifierWatcher", watcher, "RegisteredStatusNotifierItems");
        items.is_ok_and(|items| items.contains(&self.name))
    }

    /// A property of the icon, such as `IconPixmap` or `ToolTip`, as `dbus-send` prints it.
    pub fn get(&self, name: &str) -> Result<String> {
        self.property(&self.name, "/StatusNotifierItem", "org.kde.StatusNotifierItem", name)
    }

    /// The icon as a file in the PAM format.
    pub fn picture(&self) -> Result<Vec<u8>> {
        let pixmap = self.get("IconPixmap")?;
        let (_, bytes) = pixmap.split_once("bytes [").context("the icon has no picture")?;
        let bytes: Vec<u8> =
            bytes.split_whitespace().map_while(|byte| u8::from_str_radix(byte, 16).ok()).collect();
        let size = (bytes.len() / 4).isqrt();
        let header =
            format!("P7\nWIDTH {size}\nHEIGHT {size}\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n");
        let pixels =
            bytes.as_chunks().0.iter().flat_map(|&[alpha, red, green, blue]| [red, green, blue, alpha]);
        Ok(header.bytes().chain(pixels).collect())
    }

    /// Each entry's id and label.
    pub fn menu(&self) -> Result<Vec<(String, String)>> {
        let layout = self.call_menu("GetLayout", &["int32:0", "int32:-1", "array:string:label"])?;
        let entry = |text: &str| {
            let (_, label) = text.split_once("variant")?.1.split_once('"')?;
            let id = text.split_whitespace().next()?;
            text.contains("\"label\"")
                .then_some((id.to_owned(), label.lines().next()?.strip_suffix('"')?.to_owned()))
        };
        Ok(layout.split(" int32 ").filter_map(entry).collect())
    }

    /// Picks the first entry whose label contains `text`, as the panel does on a click.
    pub fn choose(&self, text: &str) -> Result<()> {
        aim();
        let entry = self.menu()?.into_iter().find(|(_, label)| label.contains(text));
        let id = format!("int32:{}", entry.with_context(|| format!("the menu has no `{text}`"))?.0);
        self.call_menu("Event", &[&id, "string:clicked", "variant:int32:0", "uint32:0"]).map(drop)
    }

    fn call_menu(&self, method: &str, arguments: &[&str]) -> Result<String> {
        self.desktop.call(&self.name, "/MenuBar", &format!("com.canonical.dbusmenu.{method}"), arguments)
    }

    fn property(&self, service: &str, path: &str, interface: &str, name: &str) -> Result<String> {
        let arguments = [format!("string:{interface}"), format!("string:{name}")];
        let method = "org.freedesktop.DBus.Properties.Get";
        let reply = self.desktop.call(service, path, method, &[&arguments[0], &arguments[1]])?;
        Ok(reply.split_once('\n').context("an empty reply")?.1.to_owned())
    }
}

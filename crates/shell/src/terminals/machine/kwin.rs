//! KWin on Wayland shows its windows only to a script that it runs itself.

use std::io::Write;
use std::time::Duration;

use adapters::Pid;
use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{child, dbus};

/// For Plasma 5 and 6. A script has no way to answer, but KWin unloads one that throws.
const SCRIPT: &str = r#"
const [list, active] = workspace.windowList ? ["windowList", "activeWindow"] : ["clientList", "activeClient"];
const windowsOf = pid => Array.from(workspace[list]()).filter(it => it.pid === pid && it.normalWindow);
const own = owners.map(windowsOf).find(windows => windows.length > 0) || [];
const fitting = own.filter(it => own.length === 1 || title && it.caption.includes(title));
if (fitting.length !== 1) throw new Error("yourturn found no single window");
workspace[active] = fitting[0];
"#;

/// Raises the only window of the first of `owners` that has any, or else its only one with `title`.
pub fn raise(bus: Option<&str>, owners: &[Pid], title: Option<&str>, limit: Duration) -> Result<()> {
    let mut file = tempfile::Builder::new().prefix("yourturn-").suffix(".js").tempfile()?;
    write!(file, "const [owners, title] = {};{SCRIPT}", json!([owners, title]))?;
    let name = format!("string:{}", file.path().display());
    let ask = |path: &str, method: &str, arguments: &[&str]| {
        child::output(
            &dbus::call(bus, "org.kde.KWin", path, &format!("org.kde.kwin.{method}")).with(arguments),
            limit,
        )
    };
    let id: i32 = dbus::value(&ask("/Scripting", "Scripting.loadScript", &[&name, &name])?)
        .context("KWin gave no id")?;
    let run = |path: String| ask(&path, "Script.run", &[]);
    let ran = run(format!("/Scripting/Script{id}")).or_else(|_| run(format!("/{id}")));
    let was_loaded = dbus::value(&ask("/Scripting", "Scripting.unloadScript", &[&name])?);
    ran?;
    ensure!(was_loaded == Some(true), "KWin has no window that is clearly the session's");
    Ok(())
}

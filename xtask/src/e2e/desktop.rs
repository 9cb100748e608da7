//! The tray, the alarm panel and the banners, on a private desktop.

mod app;

use std::path::Path;

use anyhow::Result;

use self::app::App;
use super::Case;
use crate::desktop::{Desktop, wait_until};

pub const CASES: &[Case] = &[("the icon registers with a panel that starts late or restarts", late_panel)];

fn late_panel(program: &Path) -> Result<()> {
    let desktop = Desktop::bare((1280, 800))?;
    let mut app = App::start(program, &desktop, "")?;
    for _ in 0..2 {
        let _tray = desktop.start_tray()?;
        wait_until("the icon registers", || Ok(app.is_in_tray()))?;
    }
    app.ensure_running()
}

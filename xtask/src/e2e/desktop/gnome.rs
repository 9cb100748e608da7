//! The banners on the real GNOME Shell. It is slow to start, so one case does it all.

use std::path::Path;

use anyhow::Result;

use super::{NOTING_TERMINAL, blocked, died, start};
use crate::agents::Action::{IsAnswered, Prompts};
use crate::desktop::Gnome;
use crate::process::wait_until;

pub fn six_handoffs(program: &Path) -> Result<()> {
    let gnome = Gnome::start(program)?;
    let (mut home, _monitor) = start(program, &gnome.desktop, NOTING_TERMINAL)?;
    let expect = |banners: &[&str]| {
        let mut seen = Vec::new();
        let waited = wait_until("GNOME has the right banners", || {
            seen = gnome.banners()?;
            Ok(seen.len() == banners.len()
                && seen.iter().zip(banners).all(|(seen, start)| seen.starts_with(start)))
        });
        waited.map_err(|error| error.context(format!("expected {banners:?}, but saw {seen:?}")))
    };
    let expect_visible = |label| {
        let is_visible = || Ok(gnome.visible_banner()?.is_some_and(|title| title.starts_with(label)));
        wait_until(&format!("the banner of {label} is on screen"), is_visible)
    };

    let mut asking = blocked(&mut home, "shop-api")?;
    expect(&["shop-api: Claude needs permission"])?;
    let projects = ["one", "two", "three", "four", "five"];
    let mut finished: Vec<_> =
        projects.iter().map(|project| home.finished("claude", project)).collect::<Result<_>>()?;
    expect(&["shop-api: Claude needs permission", "5 sessions finished"])?;
    expect_visible("shop-api")?;
    gnome.desktop.keep_picture("gnome")?;

    // GNOME ties them all to the connection that sent this one.
    home.play(&mut asking, IsAnswered)?;
    expect(&["5 sessions finished"])?;
    finished[1..].iter_mut().try_for_each(|agent| home.play(agent, Prompts))?;
    expect(&["one: Claude finished"])?;
    home.expect_waiting(&["one"])?;

    home.play(&mut finished[0], Prompts)?;
    expect(&[])?;
    let dead = died(&mut home, "infra")?;
    expect_visible("infra")?;
    gnome.click_banner()?;
    wait_until("the click opens it", || Ok(home.path("opened").exists()))?;
    wait_until("it is seen", || Ok(home.snapshot()?.waiting().all(|row| row.id.as_str() != dead.id)))
}

use std::fs;

use super::*;

/// The settings after the user has saved each of `texts` in turn, and their home.
fn after(texts: &[&str]) -> (Settings, tempfile::TempDir) {
    let home = tempfile::tempdir().unwrap();
    let folders = Folders::under(home.path());
    let settings = texts.iter().fold(Settings::default(), |settings, text| {
        files::write_atomically(&folders.settings_file(), text.as_bytes()).unwrap();
        settings.reload(&folders)
    });
    (Settings { valid: reading::Tables::new(), ..settings }, home)
}

fn parse(text: &str) -> Settings {
    after(&[text]).0
}

#[test]
fn the_template_states_the_defaults() {
    let (defaults, _examples) = TEMPLATE.split_once("## Examples").unwrap();
    assert_eq!(parse(&defaults.replace("\n# ", "\n")), Settings::default());
}

#[test]
fn the_examples_in_the_template_are_valid() {
    let settings = parse(&TEMPLATE.replace("\n# ", "\n"));
    assert_eq!(settings.mistakes, [""; 0]);
    assert!(settings.commands.on_alert.is_some());
    assert_eq!(settings.remote.len(), 1);
}

#[test]
fn a_mistake_is_named_with_its_line_and_costs_only_its_key() {
    let remote = "[[remote]]\nname = 'box'\ncommand = 'true'\n";
    for (text, expected) in [
        ("[alerts]\n\nconfrim = '1s'", "line 3: unknown field `confrim`"),
        ("alerts.confrim = '1s'", "line 1: unknown field `confrim`"),
        ("[alert]\nconfirm = '1s'", "line 2: unknown field `alert`"),
        ("\n[alert]", "line 2: unknown field `alert`"),
        ("\nconfirm = '1s'", "line 2: `confirm` is not in a table"),
        ("[ageing]\nstall = 'soon'", "line 2: invalid value"),
        ("[roots]\nnobody = []", "line 2: unknown provider `nobody`"),
        ("[commands]\non_alert = []", "line 2: a command cannot be empty"),
        ("[remote]\nname = 'box'", "line 1: a remote's heading is `[[remote]]`"),
        ("\n[[remote]]\nname = 'box'", "line 2: missing field `command`"),
        (&remote.repeat(2), "line 4: two remotes are named \"box\""),
    ] {
        let settings = parse(&format!("{text}\n[desktop]\nsound = true"));
        assert!(
            matches!(&settings.mistakes[..], [only] if only.contains(expected)),
            "{:?}",
            settings.mistakes
        );
        assert!(settings.desktop.sound && settings.alerts.details, "{text}");
    }
}

#[test]
fn a_mistake_that_may_hide_a_wish_for_privacy_turns_details_off() {
    for text in [
        "[alerts]\ndetails = 'no'",
        "[alerts]\ndetials = false",
        "[alert]\ndetails = false",
        "details = false",
        "[sessions]\nignore = '~/private'",
        "[sessions]\nignored = ['~/private']",
    ] {
        assert!(!parse(text).alerts.details, "{text}");
    }
}

#[test]
fn a_file_that_cannot_be_read_runs_no_command_and_shows_no_details() {
    let mishaps: [fn(&Path) -> std::io::Result<()>; _] = [
        |file| fs::write(file, "[commands]\non_alert = 'true'\n[alerts"),
        |file| fs::write(file, b"\xff\xfe[\0"),
        |file| fs::create_dir(file),
        #[cfg(unix)]
        |file| std::os::unix::fs::symlink("unmounted", file),
    ];
    for mishap in mishaps {
        let home = tempfile::tempdir().unwrap();
        let folders = Folders::under(home.path());
        fs::create_dir_all(folders.settings_file().parent().unwrap()).unwrap();
        mishap(&folders.settings_file()).unwrap();
        let settings = Settings::load(&folders);
        assert!(settings.commands.on_alert.is_none() && !settings.alerts.details);
        assert!(settings.mistakes[0].contains("config.toml"), "{:?}", settings.mistakes);
    }
}

#[test]
fn an_edit_applies_where_it_is_valid_and_leaves_the_rest_as_it_was() {
    let good = "alerts.min_turn = '20s'\ncommands.on_alert = 'true'";
    let (misspelt, _) = after(&[good, "alerts.min_trun = '30s'\nalerts.snooze = '1s'"]);
    assert_eq!([misspelt.alerts.min_turn, misspelt.alerts.snooze].map(|length| length.as_secs()), [20, 1]);
    assert_eq!(misspelt.commands.on_alert, None);

    let (broken, _) = after(&[good, "[alerts"]);
    assert!(broken.commands.on_alert.is_some() && !broken.alerts.details);
    assert_eq!(after(&[good, "[alerts", good]).0, parse(good));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = "[sessions]\n\nignore = ['/scratch']\n[commands]\non_alert = '''\ncat >\\\nout\n'''\n";
    let clean = parse(text);
    assert_eq!(clean.sessions.ignore[0], Path::new("/scratch"));
    assert_eq!(parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), clean);
}

#[test]
fn a_character_that_only_looks_right_is_named() {
    for (line, end) in [
        ("theme\u{a0}= 'dark'", "a space that is not a plain one."),
        ("theme = “dark”", "only straight ones."),
        ("theme = dark", "expected literal string."),
    ] {
        let mistake = parse(&format!("[desktop] # “Mine”\n{line}")).mistakes.remove(0);
        assert!(mistake.contains("line 2") && mistake.ends_with(end), "{mistake}");
    }
}

#[test]
#[cfg(unix)]
fn a_tilde_is_the_home_wherever_it_is_this_machine_s() {
    for (written, expected) in [
        ("'~/bin/push', '~/log', 'a~', '~b'", "HOME/bin/push HOME/log a~ ~b"),
        ("'bin/push', 'a/b'", "HOME/bin/push a/b"),
        ("'timeout', '~', '/usr/bin/ssh', 'box', '~/lamp'", "timeout HOME/ /usr/bin/ssh box ~/lamp"),
    ] {
        let (mut settings, home) =
            after(&[&format!("commands.terminal = [{written}]\ncommands.on_alert = [{written}]")]);
        assert_eq!(
            settings.commands.terminal.join(" "),
            expected.replace("HOME", home.path().to_str().unwrap())
        );
        assert_eq!(
            settings.commands.on_alert.as_mut().unwrap().words_to_resolve(),
            settings.commands.terminal
        );
    }
    let (settings, home) =
        after(&["[[remote]]\nname = 'a'\ncommand = ['~/link']\nattach = ['~/go', '~/theirs']"]);
    assert_eq!(settings.remote[0].command.program(), home.path().join("link").to_str().unwrap());
    assert_eq!(settings.remote[0].attach, [home.path().join("go").to_str().unwrap(), "~/theirs"]);
}

#[test]
#[cfg(unix)]
fn links_are_followed_to_ignored_folders_and_to_roots() {
    let provider = Provider::ALL[0];
    let (_, home) =
        after(&[&format!("sessions.ignore = ['~/link/not-yet']\nroots.{provider} = ['~/link', 'real']")]);
    let (folders, real) = (Folders::under(home.path()), home.path().canonicalize().unwrap().join("real"));
    fs::create_dir(&real).unwrap();
    std::os::unix::fs::symlink(&real, home.path().join("link")).unwrap();
    let settings = Settings::load(&folders);
    assert_eq!(settings.sessions.ignore, [home.path().join("link/not-yet"), real.join("not-yet")]);
    assert_eq!(settings.roots(provider, &folders), [folders.root(provider), home.path().join("link")]);
}

#[test]
fn a_switch_keeps_the_comments_around_it() {
    let before = "# Mine.\n[desktop]\n# Too loud.\nsound = false # for now\n";
    let (_, home) = after(&[before]);
    let folders = Folders::under(home.path());
    set_switch(&folders, "desktop", "sound", true).unwrap();
    assert_eq!(fs::read_to_string(folders.settings_file()).unwrap(), before.replace("false", "true"));
    set_switch(&folders, "alerts", "details", false).unwrap();
    assert!(!Settings::load(&folders).alerts.details);
}

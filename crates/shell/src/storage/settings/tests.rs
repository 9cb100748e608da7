use super::*;

fn parse(text: &str) -> Result<Settings> {
    Settings::parse(text, Path::new("/home/dev"))
}

#[test]
fn the_template_states_the_defaults() {
    let (defaults, _examples) = TEMPLATE.split_once("## Examples").unwrap();
    assert_eq!(parse(&defaults.replace("\n# ", "\n")).unwrap(), Settings::default());
}

#[test]
fn the_examples_in_the_template_are_valid() {
    let settings = parse(&TEMPLATE.replace("\n# ", "\n")).unwrap();
    assert!(settings.commands.on_alert.is_some());
    assert_eq!(settings.remote.len(), 1);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, expected) in [
        ("[alerts]\n\nconfrim = \"1s\"", "line 3: unknown field `confrim`"),
        ("[ageing]\nstall = \"soon\"", "line 2: invalid value"),
        ("[roots]\ngemini = []", "line 2: unknown provider `gemini`"),
        ("[commands]\non_alert = []", "line 2: a command cannot be empty"),
        ("\n[alerts", "line 2: "),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let clean = parse("[sessions]\nignore = [\"~/scratch\"]\n").unwrap();
    assert_eq!(clean.sessions.ignore, [Path::new("/home/dev/scratch")]);
    assert_eq!(parse("\u{feff}[sessions]\r\n\r\nignore = [\"~/scratch\"]\r\n").unwrap(), clean);
}

#[test]
fn a_switch_keeps_the_comments_around_it() {
    let home = tempfile::tempdir().unwrap();
    let folders = Folders::under(home.path());
    let before = "# Mine.\n[desktop]\n# Too loud.\nsound = false # for now\n";
    files::write_atomically(&folders.settings_file(), before.as_bytes()).unwrap();
    set_switch(&folders, "desktop", "sound", true).unwrap();
    assert_eq!(fs::read_to_string(folders.settings_file()).unwrap(), before.replace("false", "true"));
    set_switch(&folders, "alerts", "details", false).unwrap();
    assert!(!Settings::load(&folders).unwrap().alerts.details);
}

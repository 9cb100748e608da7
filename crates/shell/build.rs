//! Embeds the manifest on Windows (see `src/console.rs`), and lays the code out on Linux (see `layout.ld`).

use std::env;

const MANIFEST: &str = "yourturn.exe.manifest";
const LAYOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/layout.ld");

fn main() {
    println!("cargo::rerun-if-changed={MANIFEST}");
    println!("cargo::rerun-if-changed={LAYOUT}");
    let setting = |name| env::var(name).unwrap_or_default();
    match &*setting("CARGO_CFG_TARGET_OS") {
        "windows" => embed_manifest::embed_manifest_file(MANIFEST).expect("cannot embed the manifest"),
        "linux" if setting("PROFILE") == "release" => {
            // GNU ld and LLD read the script, but mold and gold do not.
            let flags = setting("CARGO_ENCODED_RUSTFLAGS");
            if setting("RUSTC_LINKER").is_empty() && !flags.contains("link") {
                println!("cargo::rustc-link-arg-bins=-T{LAYOUT}");
            }
        }
        _ => {}
    }
}

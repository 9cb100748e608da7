//! Embeds the manifest on Windows (see `src/system/console.rs`).

const MANIFEST: &str = "yourturn.exe.manifest";

fn main() {
    println!("cargo::rerun-if-changed={MANIFEST}");
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        embed_manifest::embed_manifest_file(MANIFEST).expect("cannot embed the manifest");
    }
}

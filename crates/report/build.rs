//! Unpacks Typst's fonts by name, so that `fonts.rs` embeds only those in use. The whole set is 6 MB larger.

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::var("OUT_DIR")?;
    for font in typst_assets::fonts() {
        let names = ttf_parser::Face::parse(font, 0)?.names().into_iter();
        let mut names = names.filter(|name| name.name_id == ttf_parser::name_id::POST_SCRIPT_NAME);
        if let Some(name) = names.find_map(|name| name.to_string()) {
            std::fs::write(Path::new(&folder).join(name), font)?;
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}

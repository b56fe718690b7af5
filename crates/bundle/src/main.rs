//! All six commands in one program, which acts as the one that it is called as.
//!
//! They share nearly all their code, so the release archive holds this once, with a link for each name.

use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    let called_as = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    match called_as.file_stem().and_then(|name| name.to_str()) {
        Some("sheet3-airfare-wine") => sheet3_airfare_wine::main(),
        Some("cs524-hypothesis-poly-ridge") => cs524_hypothesis_poly_ridge::main(),
        Some("housing-sgd") => housing_sgd::main(),
        Some("deepeigen-normalization") => deepeigen_normalization::main(),
        Some("crime-gd") => crime_gd::main(),
        _ => fitlab::main(),
    }
}

//! Each algorithm that a sheet names, as its lecture writes it. The tests hold the fast paths equal to these.
//!
//! Here X has its column of ones. A report prints these very files, from the line after their imports.

mod armijo;
mod bold_driver;
mod gradient_descent;
mod least_squares;
mod ridge;
mod sgd;

pub use armijo::steplength_armijo;
pub use bold_driver::steplength_bold_driver;
pub use gradient_descent::{Method, minimize_gd};
pub use least_squares::{gradient, loss, loss_has_settled, no_weight_moves};
pub use ridge::{predridgereg, ridgereg};
pub use sgd::{sample_gradient, sgd_epoch};

/// The source of the function or type of that name, with its comment.
pub fn source(name: &str) -> Option<&'static str> {
    const FILES: [&str; 6] = [
        include_str!("armijo.rs"),
        include_str!("bold_driver.rs"),
        include_str!("gradient_descent.rs"),
        include_str!("least_squares.rs"),
        include_str!("ridge.rs"),
        include_str!("sgd.rs"),
    ];
    let defines =
        |item: &&str| item.contains(&format!("pub fn {name}(")) || item.contains(&format!("pub struct {name}<"));
    FILES.iter().flat_map(|file| file.split("\n\n")).find(defines).map(str::trim_end)
}

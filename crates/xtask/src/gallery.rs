//! A page that shows every report's title and figures, taken from the reports themselves.

use std::path::Path;

use anyhow::{Context, Result};

pub fn write(folder: &Path, names: &[String]) -> Result<()> {
    let mut page = String::from("# The reports\n\n`make all` generates this page and everything that it links to.\n");
    for name in names {
        let path = folder.join(name).join("report.md");
        let report = std::fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let title = report.lines().next().unwrap_or_default().trim_start_matches("# ");
        page += &format!(
            "\n## {title}\n\n`cargo run -p {name}`: [PDF]({name}/report.pdf), [Markdown]({name}/report.md), \
             [JSON]({name}/results.json)\n\n"
        );
        for figure in figures_named_in(&report) {
            let file = format!("{name}/figures/{figure}");
            page += &format!("<a href=\"{file}.svg\"><img src=\"{file}.png\" alt=\"{figure}\" width=\"32%\"></a>\n");
        }
    }
    Ok(data::output::write_atomically(&folder.join("README.md"), page.as_bytes())?)
}

fn figures_named_in(markdown: &str) -> impl Iterator<Item = &str> {
    markdown
        .lines()
        .filter_map(|line| line.strip_prefix("![Figure ")?.split_once("](figures/")?.1.strip_suffix(".svg)"))
}

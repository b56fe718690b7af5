//! Prose as a template: text that reads as text, and follows the run that it is filled from.
//!
//! A template is [MiniJinja](https://docs.rs/minijinja), where a line that starts with `%` is a statement. What comes
//! out is paragraphs between blank lines. One that starts like this is something else:
//!
//! | Start | Block |
//! |:--|:--|
//! | `#### ` | a heading |
//! | `! ` | an alert, which the briefest output shows too |
//! | `$$ ` | a formula |
//! | `Table: caption` | a table, whose lines start with a bar, the header first |
//! | `Figure name: caption` | the figure of that name |
//! | `Source: a, b` | the source code of these functions |

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Value, ValueKind};
use minijinja::{AutoEscape, Environment, UndefinedBehavior};

use crate::document::printable;
use crate::{
    Block, Error, Figure, Plot, Table, against, code, count, digits, extent, listed, lowest, number, percent, some_of,
};

/// Stands for a bar inside a value until the cells are split, so that no value can end its cell.
const BAR: &str = "\u{e000}";

/// What a template can place besides its words.
pub struct Insets<'a> {
    pub figures: Vec<(String, Vec<Plot>)>,
    pub source: &'a dyn Fn(&str) -> Option<&'static str>,
}

pub fn fill(template: &str, values: Vec<(&str, Value)>, insets: &Insets) -> Result<Vec<Block>, Error> {
    let failed = |error: minijinja::Error| Error::Template(format!("{error:#}"));
    let text = environment().map_err(failed)?.render_str(template, Value::from_pairs(values)).map_err(failed)?;
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty()).map(|lines| block(lines, insets)).collect()
}

fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().line_statement_prefix("%").build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // With any escaping on, what a macro writes counts as safe, and so as markup.
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_formatter(|out, _, value| {
        let text = match value.kind() {
            ValueKind::None => String::new(),
            ValueKind::Number if !value.is_integer() => number(f64::try_from(value.clone())?),
            // The line break before `endmacro` is no part of what a macro says.
            _ if value.is_safe() => value.to_string().strip_suffix('\n').map_or_else(|| value.to_string(), Into::into),
            _ => printable(&value.to_string()).replace('|', BAR),
        };
        Ok(out.write_str(&text)?)
    });
    environment.add_filter("digits", digits);
    environment.add_filter("percent", percent);
    environment.add_filter("against", against);
    environment.add_filter("of", |how_many: usize, noun: &str| count(how_many, noun));
    environment.add_filter("code", |name: &str| code(name));
    environment.add_filter("listed", |items: Vec<String>| listed(items));
    environment.add_filter("some", |names: Vec<String>| some_of(names.iter().map(|name| code(name))));
    environment.add_filter("lowest", |values: Vec<f64>| lowest(&values));
    environment.add_filter("highest", |values: Vec<f64>| lowest(&Vec::from_iter(values.iter().map(|value| -value))));
    environment.add_filter("extent", |values: Vec<f64>| <[f64; 2]>::from(extent(values)).to_vec());
    environment.add_filter("distance", distance);
    environment
        .add_filter("falls", |values: Vec<f64>| values.windows(2).all(|pair| pair[1] <= pair[0] * (1.0 + 1e-12)));
    environment
        .add_filter("first_below", |values: Vec<f64>, level: f64| values.iter().position(|&value| value <= level));
    environment.add_test("finite", f64::is_finite);
    Ok(environment)
}

/// ‖v − reference‖ / ‖reference‖.
fn distance(v: Vec<f64>, reference: Vec<f64>) -> f64 {
    let squares: f64 = v.iter().zip(&reference).map(|(a, b)| (a - b).powi(2)).sum();
    (squares / reference.iter().map(|value| value * value).sum::<f64>().max(f64::MIN_POSITIVE)).sqrt()
}

fn block(lines: &[&str], insets: &Insets) -> Result<Block, Error> {
    let (rows, words): (Vec<&str>, Vec<&str>) = lines.iter().partition(|line| line.starts_with("| "));
    let text = words.join(" ").replace(BAR, "|");
    let unknown = |name: &str| Error::Template(format!("there is no figure or source `{name}`"));
    Ok(if let Some(heading) = text.strip_prefix("#### ") {
        Block::Heading(heading.into())
    } else if let Some(alert) = text.strip_prefix("! ") {
        Block::Alert(alert.into())
    } else if let Some(latex) = text.strip_prefix("$$ ") {
        Block::Formula(latex.into())
    } else if let Some((caption, [header, rows @ ..])) =
        text.strip_prefix("Table: ").map(|caption| (caption, &rows[..]))
    {
        Block::Table(Table::new(caption, cells(header)).rows(rows.iter().map(|row| cells(row))))
    } else if let Some((name, caption)) = text.strip_prefix("Figure ").and_then(|rest| rest.split_once(": ")) {
        let (_, panels) = insets.figures.iter().find(|figure| figure.0 == name).ok_or_else(|| unknown(name))?;
        Block::Figure(Figure::new(name, caption, panels.clone()))
    } else if let Some(names) = text.strip_prefix("Source: ") {
        let sources = names.split(", ").map(|name| (insets.source)(name).ok_or_else(|| unknown(name)));
        Block::Source(sources.collect::<Result<Vec<_>, _>>()?.join("\n\n"))
    } else {
        Block::Text(text)
    })
}

fn cells(row: &str) -> impl Iterator<Item = String> {
    row[1..].split('|').map(|cell| cell.trim().replace(BAR, "|"))
}

//! What a student's programs printed, and their source as text.

mod constants;
mod find;
mod notebook;
mod numbers;
mod series;

use std::ops::Range;

use crate::File;
use crate::given::Written;
pub(crate) use find::{Demands, find};
use numbers::Printed;
use series::Series;

/// Starts the line that the cell of `--template python` prints.
pub(crate) const MARKER: &str = "fitlab-answers:";

const LOGS: [&str; 3] = ["txt", "log", "out"];
const SOURCES: [&str; 5] = ["py", "r", "rmd", "m", "jl"];

/// A cell's output, or a whole log.
struct Output {
    place: String,
    has_lines: bool,
    text: String,
}

#[derive(Default)]
pub(crate) struct Printout {
    outputs: Vec<Output>,
    source: String,
    /// In the order printed.
    numbers: Vec<Printed>,
    /// Positions in `numbers`, by value.
    sorted: Vec<usize>,
    series: Vec<Series>,
    /// Numbers with only commas, blanks and brackets between them.
    lists: Vec<Range<usize>>,
    /// The last line that starts with [`MARKER`], as a file of answers.
    pub answers: Option<File>,
}

impl Printout {
    /// Also says in `problems` which notebooks could not be read.
    pub fn of(files: &[File], problems: &mut Vec<String>) -> Self {
        let mut printout = Self::default();
        for file in files {
            if file.has_extension(&["ipynb"]) {
                match notebook::cells(file) {
                    Ok(cells) => cells.into_iter().for_each(|(source, output)| printout.add(file, &source, output)),
                    Err(error) => problems.push(format!("{}: this is no whole notebook: {error}", file.path)),
                }
            } else if file.has_extension(&LOGS) {
                printout.add(file, "", Output { place: file.path.clone(), has_lines: true, text: file.text() });
            } else if file.has_extension(&SOURCES) {
                printout.source += &(file.text() + "\n");
            }
        }
        printout.sorted = (0..printout.numbers.len()).collect();
        let value = |i: usize| printout.numbers[i].written.value;
        printout.sorted.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        printout.series = series::longest(printout.series);
        printout
    }

    fn add(&mut self, file: &File, source: &str, mut output: Output) {
        self.source += &format!("{source}\n");
        output.text = output.text.replace("\r\n", "\n").replace('\r', "\n").replace('−', "-");
        while let Some(start) = output.text.find(MARKER) {
            let end = output.text[start..].find('\n').map_or(output.text.len(), |length| start + length);
            let bytes = output.text.drain(start..end).as_str().as_bytes()[MARKER.len()..].to_vec();
            self.answers = Some(File { path: format!("{}.json", output.place), bytes, attempt: file.attempt });
        }
        let first = self.numbers.len();
        let lines = numbers::read(&output.text, self.outputs.len(), &mut self.numbers);
        let lists = self.numbers[first..].chunk_by(|_, next| next.continues_list).scan(first, |start, list| {
            *start += list.len();
            Some(*start - list.len()..*start)
        });
        let lists: Vec<_> = lists.filter(|list| list.len() > 2).collect();
        self.series.extend(series::find(&lines, &lists, &mut self.numbers));
        self.lists.extend(lists);
        self.outputs.push(output);
    }

    pub fn has_output(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// The numbers that stand for themselves, and not for one step of a run.
    pub fn results(&self) -> impl Iterator<Item = Written> {
        self.numbers.iter().filter(|number| !number.is_passing).map(|number| number.written)
    }

    /// The last few lists that could be `size` weights, or those without the bias.
    pub fn lists_of(&self, size: usize) -> Vec<Vec<Written>> {
        let suited = self.lists.iter().rev().filter(|list| [size, size - 1].contains(&list.len()));
        let lists = suited.map(|list| self.numbers[list.clone()].iter().map(|number| number.written).collect());
        lists.filter(|list: &Vec<Written>| list.iter().any(|number| number.value.fract() != 0.0)).take(4).collect()
    }

    /// The positions of the numbers within that `share` of `value`.
    pub fn near(&self, value: f64, share: f64) -> &[usize] {
        &self.sorted[self.ranks_near(value, share)]
    }

    /// Those numbers, and the next on either side.
    pub fn around(&self, value: f64, share: f64) -> Vec<Written> {
        let ranks = self.ranks_near(value, share);
        let wider = &self.sorted[ranks.start.saturating_sub(1)..self.sorted.len().min(ranks.end + 1)];
        wider.iter().map(|&number| self.written(number)).collect()
    }

    fn ranks_near(&self, value: f64, share: f64) -> Range<usize> {
        let below = |limit: f64| self.sorted.partition_point(|&i| self.written(i).value.total_cmp(&limit).is_lt());
        if !value.is_finite() {
            return below(1e100)..self.sorted.len();
        }
        below(value - share * value.abs())..below((value + share * value.abs()).next_up())
    }

    pub fn written(&self, number: usize) -> Written {
        self.numbers[number].written
    }

    fn place(&self, number: usize) -> String {
        let Printed { output, line, .. } = self.numbers[number];
        let Output { place, has_lines, .. } = &self.outputs[output];
        if *has_lines { format!("{place}, line {}", line + 1) } else { place.clone() }
    }
}

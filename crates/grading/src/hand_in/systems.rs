//! The names that course systems give to what they let a grader download.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum System {
    Canvas,
    Moodle,
}

/// A student in a course system.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Account {
    pub system: System,
    pub id: String,
    pub name: String,
}

/// A file of a bulk download.
pub(super) struct Download {
    pub account: Account,
    /// The path that the student gave it.
    pub path: String,
    /// Canvas numbers its files in the order of their upload.
    pub number: Option<u64>,
}

impl Account {
    pub fn label(&self) -> String {
        format!("{}_{}", self.name, self.id)
    }

    /// Where Moodle looks for this student's feedback in a zip. It takes the id from between the first two `_`.
    pub fn feedback_path(&self) -> Option<String> {
        let name = self.name.replace('_', " ");
        (self.system == System::Moodle).then(|| format!("{name}_{}_assignsubmission_file_/feedback.md", self.id))
    }
}

impl Download {
    /// Folders before the system's own name are passed over, as someone may have packed the download again.
    pub fn parse(path: &str) -> Option<Self> {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        moodle(first, rest).or_else(|| canvas(first, rest)).or_else(|| (!rest.is_empty()).then(|| Self::parse(rest))?)
    }
}

fn is_id(text: &str) -> bool {
    !text.starts_with('0') && text.parse::<u64>().is_ok()
}

/// `Full Name_id_assignsubmission_file_`, as a folder or before a file's name. Since 4.1 a folder lacks the last `_`.
fn moodle(first: &str, rest: &str) -> Option<Download> {
    let (student, plugin) = first.split_once("_assignsubmission_")?;
    let (name, id) = student.rsplit_once('_').filter(|(_, id)| is_id(id))?;
    let file = plugin.split_once('_').map_or("", |(_, file)| file);
    let path = format!("{file}/{rest}").trim_matches('/').into();
    Some(Download { account: Account { system: System::Moodle, id: id.into(), name: name.into() }, path, number: None })
}

/// `name_LATE_user_file_answers-1.toml`, where `LATE` and the `-1` of a repeated name may be absent. A typed answer
/// ends in `text.html` or `link.html`, and anonymous grading has `anon_code` for the name and the user.
fn canvas(first: &str, rest: &str) -> Option<Download> {
    let words: Vec<&str> = first.split('_').collect();
    let is_user = |at: usize| (is_id(words[at]) && words[at].len() > 1) || words[at - 1] == "anon";
    let is_file = |word: &str| (is_id(word) && word.len() > 1) || ["text.html", "link.html"].contains(&word);
    let user = (1..words.len().saturating_sub(1)).find(|&at| is_user(at) && is_file(words[at + 1]))?;
    let name =
        words[..user].iter().copied().filter(|word| !word.eq_ignore_ascii_case("late")).collect::<Vec<_>>().join("_");
    let number = words[user + 1].parse().ok();
    let file = words[user + 1 + usize::from(number.is_some())..].join("_");
    let (stem, ending) = file.split_at(file.rfind('.').unwrap_or(file.len()));
    let stem = stem.rsplit_once('-').filter(|(_, copy)| is_id(copy) && copy.len() < 3).map_or(stem, |(stem, _)| stem);
    let path = format!("{stem}{ending}/{rest}").trim_end_matches('/').into();
    let account = Account { system: System::Canvas, id: words[user].into(), name };
    (!file.is_empty() && !account.name.contains(char::is_uppercase)).then_some(Download { account, path, number })
}

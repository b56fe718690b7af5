//! From hand-ins to verdicts, feedback and gradebooks. No code of a student's is ever run.
//!
//! An answer is correct if it follows from the sheet's recipes under departures that the sheet leaves free, and wrong,
//! with a cause, if it follows under others. The way there:
//!
//! 1. `hand_in` finds each student's files. `submission` reads the answers and the settings in them, and `printed`
//!    the numbers of notebooks and logs.
//! 2. `search` looks for the departures under which the sheet gives these numbers, as `compare` judges it.
//! 3. `verdict` turns what was found into a status and points.
//! 4. `results` writes them for the student and the grader, and `roster` for the course system.

mod answer;
pub mod archive;
mod audit;
mod class;
mod compare;
mod course;
mod curve;
mod given;
mod grader;
mod hand_in;
mod printed;
mod queue;
mod results;
mod roster;
mod rubric;
mod search;
mod sheet;
mod spreadsheet;
mod submission;
mod template;
mod verdict;

pub use answer::{Answer, Key, Node, OneOf};
pub use answer_derive::Answer;
pub use audit::{Finding, audit};
pub use class::Class;
pub use course::Course;
pub use given::by_exercise;
pub use hand_in::File;
pub use queue::each_in_turn;
pub use results::{Graded, Results, Status};
pub use roster::{Gradebook, Roster, Student};
pub use rubric::Rubric;
pub use sheet::{Assignment, Free, Inspection, Open, Part, Question, Rules, Settings, Step};
pub use template::{python_template, template};

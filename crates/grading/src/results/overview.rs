//! The class at a glance. It is evidence for the grader, and changes no score.

use std::collections::BTreeMap;

use report::{Colour, Document, Figure, Plot, Section, Table, count, digits, listed, percent, some_of};

use super::{Graded, Origin, Results, Status, Verdict};

const CAUSES_SHOWN: usize = 12;
/// Hand-ins share numbers if so many of an exercise agree to so many digits.
const SHARED_NUMBERS: usize = 2;
const SHARED_DIGITS: usize = 4;

impl Results {
    pub fn overview(&self) -> Document {
        let sections = vec![self.scores(), self.causes(), self.evidence()];
        let subtitle = format!("{}: {}", self.title, count(self.students.len(), "hand-in"));
        Document { title: "The class".into(), subtitle, sections, ..Document::default() }
    }

    fn verdicts(&self) -> impl Iterator<Item = (&Graded, &Verdict)> {
        self.students.iter().flat_map(|student| student.verdicts.iter().map(move |verdict| (student, verdict)))
    }

    fn scores(&self) -> Section {
        let mut table =
            Table::new("The verdicts.", ["Exercise", "Correct", "Wrong", "Missing", "Undecided", "Mean score"]);
        let mut bars = Vec::new();
        for id in self.graded_ids(&self.students) {
            let all = self.verdicts().map(|(_, verdict)| verdict).filter(|it| it.id == *id && it.max_score > 0.0);
            let (undecided, decided): (Vec<&Verdict>, Vec<&Verdict>) = all.partition(|verdict| verdict.is_undecided());
            let Some(one) = decided.first().or(undecided.first()) else { continue };
            let share = decided.iter().map(|it| it.points() / it.max_score).sum::<f64>() / decided.len().max(1) as f64;
            let counts = [Status::Correct, Status::Wrong, Status::Missing]
                .map(|status| decided.iter().filter(|it| it.status == status).count());
            let cells = counts.into_iter().chain([undecided.len()]).map(|count| count.to_string());
            let name = format!("{id} {}", one.title);
            table =
                table.row([name.clone()].into_iter().chain(cells).chain((!decided.is_empty()).then(|| percent(share))));
            bars.push((name, 100.0 * share));
        }
        let plot = Plot::bars("mean score, % of the points", Colour::Blue, bars);
        Section::new("Scores by exercise").table(table).figure(Figure::new(
            "scores",
            "The mean of the decided scores.",
            [plot],
        ))
    }

    fn causes(&self) -> Section {
        let mut students: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (student, verdict) in self.verdicts().filter(|(_, verdict)| verdict.status == Status::Wrong) {
            for cause in verdict.cause.as_deref().unwrap_or("no known cause").split(" and ") {
                students.entry(cause).or_default().push(&student.name);
            }
        }
        students.values_mut().for_each(Vec::dedup);
        let mut commonest: Vec<_> = students.into_iter().collect();
        commonest.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
        let section = Section::new("The commonest causes");
        if commonest.is_empty() {
            return section.text("No answer is wrong.");
        }
        let bars = commonest.iter().take(CAUSES_SHOWN).map(|(cause, names)| (cause.to_string(), names.len() as f64));
        let rows = commonest.iter().map(|(cause, names)| [cause.to_string(), names.len().to_string(), some_of(names)]);
        section
            .figure(Figure::new(
                "causes",
                "How many students make each mistake.",
                [Plot::bars("students", Colour::Red, bars)],
            ))
            .table(Table::new("Who makes them.", ["Cause", "Students", "Among them"]).rows(rows))
    }

    fn evidence(&self) -> Section {
        let shared = self
            .sharing()
            .into_iter()
            .map(|(names, ids)| [listed(names), format!("the same numbers in {}", listed(ids))]);
        let ours = self.students.iter().filter(|student| student.is_our_output);
        let ours = ours.map(|student| [student.name.clone(), "the results.json of this program".into()]);
        let copied = self.students.iter().filter_map(|student| {
            Some([student.name.clone(), format!("the numbers of the variant of {}", student.copied_variant.as_ref()?)])
        });
        let table =
            Table::new("Hand-ins to look at.", ["Who", "What they have"]).rows(shared.chain(ours).chain(copied));
        let section = Section::new("Shared numbers").text(
            "Students who follow the sheet get the same numbers, which says nothing. Listed here are numbers that \
             should have differed: from random draws, from a rare seed, from no known recipe, or from other settings \
             than those stated. Working together, or from one template, gives them too. No score depends on this.",
        );
        if table.rows.is_empty() { section.text("There are none.") } else { section.table(table) }
    }

    /// Each group of students who should not share numbers, with the exercises in which they do.
    fn sharing(&self) -> BTreeMap<Vec<&str>, Vec<&str>> {
        let mut by_numbers: BTreeMap<_, Vec<(&str, Origin)>> = BTreeMap::new();
        for (student, verdict) in self.verdicts() {
            let fractions =
                verdict.given_numbers().into_iter().filter(|number| number.is_finite() && number.fract() != 0.0);
            let numbers: Vec<String> =
                fractions.take(SHARED_NUMBERS * 2).map(|number| digits(number, SHARED_DIGITS)).collect();
            if numbers.len() >= SHARED_NUMBERS {
                by_numbers.entry((&verdict.id, numbers)).or_default().push((&student.name, verdict.origin));
            }
        }
        let mut groups: BTreeMap<Vec<&str>, Vec<&str>> = BTreeMap::new();
        for ((id, _), members) in by_numbers.into_iter().filter(|(_, members)| members.len() > 1) {
            // What a tenth of the class has chosen is no rare choice.
            let is_few = members.len() <= 3.max(self.students.len() / 10);
            let is_telling =
                |&(_, origin): &(&str, Origin)| origin == Origin::Personal || (is_few && origin == Origin::Unusual);
            let names: Vec<&str> =
                members.iter().filter(|member| is_few || is_telling(member)).map(|member| member.0).collect();
            if names.len() > 1 && members.iter().any(is_telling) {
                groups.entry(names).or_default().push(id);
            }
        }
        groups
    }
}

//! A specification, held against one file: which columns to read, and which terms to make of them.

mod from_formula;
mod terms;

use data::{ReadAs, Reader, Roles, Selection, Wanted};

use crate::variables::{Means, Source, Variables};
use crate::{Result, Spec, StandardErrors};
pub use terms::{Factor, Term, Terms};

#[derive(Clone)]
pub struct Plan {
    pub selection: Selection,
    pub variables: Variables,
    pub terms: Terms,
    /// The name of the weights in the tables, which differs from the column's, since that may be a feature too.
    pub weights: Option<String>,
}

impl Plan {
    pub fn new(reader: &Reader, spec: &Spec) -> Result<Self> {
        let clusters = if let StandardErrors::Clustered(column) = &spec.errors { Some(column) } else { None };
        let mut plan = match &spec.formula {
            Some(formula) => from_formula::plan(formula, reader, &spec.roles)?,
            None => Self::of_roles(reader, spec, spec.weights.iter().chain(clusters))?,
        };
        plan.terms.choose_references(&spec.references, &plan.variables)?;
        let Self { selection, variables, weights, .. } = &mut plan;
        if spec.impute {
            let in_target = |name: &str| variables.target.iter().flat_map(|(_, from)| from).any(|it| it.name == name);
            let features = variables.sources.iter().filter(|source| !in_target(&source.name));
            selection.keeps_gaps = features.map(|source| source.name.clone()).collect();
            variables.means = Some(Means::new());
        } else if spec.degree == 1 && variables.are_plain() {
            selection.allow_sparse();
        }
        if let Some(column) = &spec.weights {
            let role = selection.read_also(reader, column, ReadAs::Numbers, "weights, where 0 counts as missing")?;
            role.missing.push("0".into());
            *weights = Some(role.name.clone());
        }
        if let Some(column) = clusters {
            selection.labels = Some(selection.read_also(reader, column, ReadAs::Words, "clusters")?.name.clone());
        }
        Ok(plan)
    }

    /// Each feature is a term. A column that has `other_roles` is none, unless the user says what it is.
    fn of_roles<'a>(reader: &Reader, spec: &Spec, other_roles: impl Iterator<Item = &'a String>) -> Result<Self> {
        let Roles { features, categorical, numeric, .. } = &spec.roles;
        let is_named =
            |name: &str| features.iter().chain(categorical).chain(numeric).any(|it| it.eq_ignore_ascii_case(name));
        let mut roles = spec.roles.clone();
        roles.exclude.extend(other_roles.filter(|name| !is_named(name)).cloned());
        let selection = Selection::choose(reader, &roles)?;
        selection.check_size(spec.degree).map_err(|error| reader.error(error))?;
        let term = |(j, column): (usize, &Wanted)| {
            let factor = Factor { variable: column.name.clone(), has_levels: column.as_words(), ..Factor::default() };
            Term { degree: if column.as_words() { 1 } else { spec.degree }, ..Term::new(vec![j], vec![factor]) }
        };
        Ok(Self {
            terms: Terms {
                list: selection.features().iter().enumerate().map(term).collect(),
                intercept: spec.intercept,
            },
            variables: Variables { sources: selection.features().iter().map(source).collect(), ..Variables::default() },
            selection,
            weights: None,
        })
    }

    pub fn target(&self) -> String {
        self.variables.target.as_ref().map_or_else(|| self.selection.target().into(), |(target, _)| target.to_string())
    }
}

fn source(column: &Wanted) -> Source {
    Source { date_order: column.date_order, ..Source::new(&column.name, column.read_as) }
}

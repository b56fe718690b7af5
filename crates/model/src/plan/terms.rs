//! The terms of a model, and the columns of the design that each becomes.

use std::collections::HashMap;
use std::ops::Range;

use fitlab_core::preprocessing::{Basis, Encoder, Encoding, Levels, Seen, Survey};

use crate::variables::Variables;
use crate::{Error, Result};

#[derive(Clone)]
pub struct Terms {
    /// Those of fewer variables come first.
    pub list: Vec<Term>,
    pub intercept: bool,
}

#[derive(Clone)]
pub struct Term {
    pub name: String,
    /// The numbers of its variables, sorted.
    pub members: Vec<usize>,
    pub factors: Vec<Factor>,
    /// Above 1, it is a polynomial in its only variable.
    pub degree: usize,
    /// Which power of which term's polynomial this is, if a formula lists them one by one. The first is that term.
    pub power_of: Option<(usize, usize)>,
}

#[derive(Clone, Default)]
pub struct Factor {
    pub variable: String,
    pub has_levels: bool,
    /// In an interaction, whether even the first level has columns, since no earlier term stands in for it.
    pub keeps_all: bool,
    pub reference: Option<String>,
}

impl Term {
    pub fn new(members: Vec<usize>, factors: Vec<Factor>) -> Self {
        let name = factors.iter().map(|factor| &*factor.variable).collect::<Vec<_>>().join(":");
        Self { name, members, factors, degree: 1, power_of: None }
    }

    pub fn contains(&self, members: &[usize]) -> bool {
        members.iter().all(|member| self.members.contains(member))
    }

    pub(super) fn has_own_columns(&self) -> bool {
        self.power_of.is_none_or(|(_, power)| power == 1)
    }
}

impl Terms {
    /// Whether rows can be encoded before the others have been seen, and brought into line afterwards.
    pub fn need_no_survey(&self) -> bool {
        self.list.iter().all(|term| term.degree == 1 && term.factors.len() == 1)
    }

    pub fn have_powers(&self) -> bool {
        self.list.iter().any(|term| term.degree > 1)
    }

    pub fn levels(&self) -> Levels {
        if self.intercept { Levels::DropFirst } else { Levels::AllOnce }
    }

    fn factors(&mut self) -> impl Iterator<Item = &mut Factor> {
        self.list.iter_mut().flat_map(|term| &mut term.factors).filter(|factor| factor.has_levels)
    }

    /// Each of `references` names a variable or the column that it is made from, and a level.
    pub fn choose_references(&mut self, references: &[(String, String)], variables: &Variables) -> Result<()> {
        for (column, level) in references {
            let is_named = |name: &str| name.to_lowercase() == column.trim().to_lowercase();
            let made_from = variables.computed.iter().filter(|(_, expression)| expression.columns().any(is_named));
            let made: Vec<&String> = made_from.map(|(name, _)| name).collect();
            let meant = self.factors().filter(|factor| is_named(&factor.variable) || made.contains(&&factor.variable));
            if meant.map(|factor| factor.reference = Some(level.clone())).count() == 0 {
                return Err(Error::NoLevels { column: column.clone() });
            }
        }
        Ok(())
    }

    /// Spells each reference level as the file does.
    pub fn check_references(&mut self, survey: &Survey) -> Result<()> {
        for Factor { variable, reference, .. } in self.factors() {
            let seen = survey.columns.iter().find(|(name, _)| name == variable);
            let (Some(level), Some((_, Seen::Levels(counts)))) = (reference, seen) else { continue };
            let alike = || counts.keys().find(|known| known.to_lowercase() == level.trim().to_lowercase());
            let Some(known) = counts.keys().find(|known| *known == level).or_else(alike) else {
                let known = counts.keys().take(30).map(|known| format!("{known:?}")).collect::<Vec<_>>().join(", ");
                return Err(Error::NoSuchLevel { column: variable.clone(), level: level.clone(), known });
            };
            level.clone_from(known);
        }
        Ok(())
    }

    /// `kept` is the rule for the terms that are one column of levels.
    pub fn encoder(&self, survey: &Survey, mut kept: Levels, basis: Basis) -> fitlab_core::Result<Encoder> {
        let seen: HashMap<&String, &Seen> = survey.columns.iter().map(|(name, seen)| (name, seen)).collect();
        let of_factor = |Factor { variable, has_levels, reference, .. }: &Factor, degree: usize, keeps_all: bool| {
            if *has_levels {
                Encoding::of_words(variable, seen[variable], reference.as_deref(), keeps_all)
            } else {
                Encoding::numeric(variable, seen[variable], degree, basis)
            }
        };
        let of_term = |term: &Term| match &term.factors[..] {
            [only] => of_factor(only, term.degree, only.has_levels && kept.take() != Levels::DropFirst),
            factors => {
                let factors = factors.iter().map(|factor| of_factor(factor, 1, factor.keeps_all));
                Ok(Encoding::Product { name: term.name.clone(), factors: factors.collect::<Result<_, _>>()? })
            }
        };
        Encoder::of(self.list.iter().filter(|term| term.has_own_columns()).map(of_term).collect::<Result<_, _>>()?)
    }

    /// Where each term stands among the coefficients that follow the intercept, as `encoder` lists them.
    pub fn ranges(&self, encoder: &Encoder) -> Vec<Range<usize>> {
        let mut widths = encoder.columns().iter().map(Encoding::width);
        let mut end = 0;
        let own = |term: &Term| {
            let start = end;
            end += term.has_own_columns().then(|| widths.next()).flatten().unwrap_or(0);
            start..end
        };
        let own: Vec<Range<usize>> = self.list.iter().map(own).collect();
        let range = |(term, range): (&Term, &Range<usize>)| match term.power_of {
            Some((base, power)) => own[base].start + power - 1..own[base].start + power,
            None => range.clone(),
        };
        self.list.iter().zip(&own).map(range).collect()
    }
}

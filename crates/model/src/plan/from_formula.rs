//! The plan for a formula, by R's rules.

use std::collections::{HashMap, HashSet};

use data::{Kind, ReadAs, Reader, Roles, Selection};
use fitlab_core::preprocessing::MAX_DEGREE;
use indexmap::IndexMap;

use super::{Factor, Plan, Term, Terms, source};
use crate::Result;
use crate::formula::{Expanded, Expression, Fault, Formula, Function, Node, Operator, expand};
use crate::variables::{Source, Variables};

pub fn plan(formula: &Formula, reader: &Reader, roles: &Roles) -> Result<Plan> {
    let resolve = |names: &[String]| names.iter().map(|name| Ok(reader.find(name)?.0)).collect::<Result<Vec<_>>>();
    let columns = Columns {
        reader,
        exclude: resolve(&roles.exclude)?,
        categorical: resolve(&roles.categorical)?,
        numeric: resolve(&roles.numeric)?,
    };
    let Resolved { target, variables, terms, readings, left_out } =
        columns.resolve(formula).map_err(|fault| formula.error(fault))?;

    let (terms, computed) = terms_of(&terms, &variables, &readings);
    let declared = columns.categorical.iter().chain(&columns.numeric).map(|&name| name.to_owned());
    let in_factors = variables.values().filter_map(|variable| variable.argument_of(Function::Factor)?.as_column());
    let declared = declared.chain(in_factors.map(Into::into)).chain(computed.iter().map(|(name, _)| name.clone()));
    let mut selection = Selection::named(reader, &Vec::from_iter(readings), declared.collect())?;
    left_out.into_iter().for_each(|(name, kind)| selection.leave_out(name, kind));

    let sources = |names: HashSet<&str>| -> Vec<Source> {
        selection.wanted.iter().filter(|column| names.contains(&*column.name)).map(source).collect()
    };
    let target_sources = sources(target.columns().collect());
    let variables = Variables {
        sources: sources(variables.values().flat_map(Expression::columns).collect()),
        computed,
        target: target.as_column().is_none().then_some((target, target_sources)),
        means: None,
    };
    Ok(Plan { selection, variables, terms, weights: None })
}

/// A file's columns, and what the user says of them.
struct Columns<'a> {
    reader: &'a Reader,
    exclude: Vec<&'a str>,
    categorical: Vec<&'a str>,
    numeric: Vec<&'a str>,
}

struct Resolved<'a> {
    target: Expression,
    /// Those that some term uses, by their numbers.
    variables: IndexMap<usize, Expression>,
    terms: Expanded,
    /// How to read each column. The last is the target's.
    readings: IndexMap<String, ReadAs>,
    left_out: Vec<(&'a str, Kind)>,
}

impl<'a> Columns<'a> {
    fn resolve(&self, formula: &Formula) -> Result<Resolved<'a>, Fault> {
        let spelt = |at: usize, name: &str| match self.reader.find(name) {
            Ok((name, _)) => Ok(name.to_owned()),
            Err(error) => Err(Fault(at, error.problem.to_string())),
        };
        let mut target = formula.target.clone();
        let mut right = formula.terms.clone();
        target.rename(&spelt)?;
        right.rename(&spelt)?;

        // As without a formula, ids are no features unless they are named.
        let in_target: Vec<&str> = target.columns().collect();
        let named: HashSet<&str> =
            right.columns().chain(self.categorical.clone()).chain(self.numeric.clone()).collect();
        let has_dot = right.parts().iter().any(|part| matches!(part.node, Node::Others));
        let others = self
            .reader
            .columns()
            .filter(|(name, _)| has_dot && !in_target.contains(name) && !self.exclude.contains(name));
        let (left_out, others): (Vec<_>, Vec<_>) = others.partition(|(name, kind)| {
            matches!(kind, Kind::Ids | Kind::Index | Kind::Nothing | Kind::Nested) && !named.contains(name)
        });
        let terms = expand(&right, &Vec::from_iter(others.iter().map(|&(name, _)| name)))?;

        if terms.terms.is_empty() && !terms.intercept {
            return Err(Fault(right.at, "this leaves no term and no intercept".into()));
        }
        let used = terms.terms.iter().flatten();
        let mut variables: IndexMap<usize, Expression> = used.map(|&j| (j, terms.variables[j].clone())).collect();
        variables.sort_keys();
        let readings = self.readings(&target, variables.values())?;
        for variable in
            variables.values_mut().filter(|variable| variable.as_column().is_some_and(|name| self.has_levels(name)))
        {
            *variable = Expression { at: variable.at, node: Node::Call(Function::Factor, variable.clone().into()) };
        }
        Ok(Resolved { target, variables, terms, readings, left_out })
    }

    fn kind(&self, name: &str) -> Kind {
        self.reader.find(name).map_or(Kind::Nothing, |(_, kind)| kind)
    }

    fn has_levels(&self, name: &str) -> bool {
        let holds_words = matches!(self.kind(name), Kind::Words | Kind::Truths | Kind::Codes | Kind::Ids);
        self.categorical.contains(&name) || (holds_words && !self.numeric.contains(&name))
    }

    /// A column is read as words if it serves for nothing but levels.
    fn readings<'v>(
        &self,
        target: &Expression,
        variables: impl Iterator<Item = &'v Expression>,
    ) -> Result<IndexMap<String, ReadAs>, Fault> {
        let mut readings = IndexMap::new();
        for variable in variables {
            let in_factor = variable.argument_of(Function::Factor).and_then(Expression::as_column);
            let as_levels = variable.as_column().filter(|name| self.has_levels(name));
            match in_factor.filter(|name| self.kind(name) != Kind::Numbers || self.has_levels(name)).or(as_levels) {
                Some(name) => _ = readings.entry(name.into()).or_insert(ReadAs::Words),
                None => readings.extend(self.in_arithmetic(variable)?),
            }
            if variable.to_string() == target.to_string() {
                return Err(Fault(variable.at, "the target cannot be a term too".into()));
            }
        }
        let of_target = self.in_arithmetic(target)?;
        if of_target.is_empty() || matches!(target.node, Node::Call(Function::Factor, _)) {
            return Err(Fault(target.at, "the target must be a numeric column, or be computed from some".into()));
        }
        for (name, read_as) in of_target {
            readings.shift_remove(&name);
            readings.insert(name, read_as);
        }
        Ok(readings)
    }

    /// How to read the columns of `expression`, so that they are numbers.
    fn in_arithmetic(&self, expression: &Expression) -> Result<Vec<(String, ReadAs)>, Fault> {
        let mut readings = Vec::new();
        for part in expression.parts() {
            let fault = |reason: String| Err(Fault(part.at, reason));
            match &part.node {
                Node::Others => return fault("`.` cannot stand in arithmetic".into()),
                Node::Chain(_, rest) if rest[0].0 == Operator::Colon => {
                    return fault("`:` joins terms; in arithmetic, multiply with `*`".into());
                }
                Node::Call(Function::Month | Function::Weekday | Function::Year, inner)
                    if !inner.columns().any(|name| self.kind(name) == Kind::Dates) =>
                {
                    return fault(format!("{inner} is no column of dates; `factor(…)` makes levels of any column"));
                }
                Node::Column(name) => match self.kind(name) {
                    Kind::Dates => readings.push((name.clone(), ReadAs::Days)),
                    kind @ (Kind::Words | Kind::Ids | Kind::Nested) if !self.numeric.contains(&&**name) => {
                        return fault(format!(
                            "column {name:?} holds {}, and numbers are needed here",
                            kind.describe()
                        ));
                    }
                    _ => readings.push((name.clone(), ReadAs::Numbers)),
                },
                _ => {}
            }
        }
        Ok(readings)
    }
}

/// The terms, and the variables that must be computed for them.
fn terms_of(
    expanded: &Expanded,
    variables: &IndexMap<usize, Expression>,
    readings: &IndexMap<String, ReadAs>,
) -> (Terms, Vec<(String, Expression)>) {
    let mut computed = IndexMap::new();
    let mut list: Vec<Term> = Vec::new();
    let mut needs_constant = !expanded.intercept;
    for members in &expanded.terms {
        let mut factors = Vec::new();
        for member in members {
            let expression = &variables[member];
            let words = expression.argument_of(Function::Factor).and_then(Expression::as_column);
            let column = words.filter(|&name| readings[name] == ReadAs::Words).or(expression.as_column());
            let variable = column.map_or_else(|| expression.to_string(), Into::into);
            computed.extend(column.is_none().then(|| (variable.clone(), expression.clone())));
            // A first level needs no column if an earlier term spans the product of the other variables.
            let rest: Vec<usize> = members.iter().copied().filter(|other| other != member).collect();
            let has_levels = expression.gives_levels();
            let is_spanned = || rest.is_empty() || list.iter().any(|earlier| earlier.contains(&rest));
            let keeps_all = has_levels && (std::mem::take(&mut needs_constant) || !is_spanned());
            factors.push(Factor { variable, has_levels, keeps_all, reference: None });
        }
        let mut term = Term::new(members.clone(), factors);
        if members.len() > 1 && term.factors.iter().all(|factor| !factor.has_levels) {
            let rest = members[1..].iter().map(|member| (Operator::Times, variables[member].clone())).collect();
            let product = Expression { at: 0, node: Node::Chain(variables[&members[0]].clone().into(), rest) };
            computed.insert(term.name.clone(), product);
            term.factors = vec![Factor { variable: term.name.clone(), ..Factor::default() }];
        }
        list.push(term);
    }
    gather_powers(&mut list, variables);
    let factors = list.iter().filter(|term| term.has_own_columns()).flat_map(|term| &term.factors);
    let needed: HashSet<&String> = factors.map(|factor| &factor.variable).collect();
    let computed = computed.into_iter().filter(|(name, _)| needed.contains(name)).collect();
    (Terms { list, intercept: expanded.intercept }, computed)
}

/// Makes one polynomial of `x + I(x^2) + … + I(x^d)`, which can then be fitted in a basis that loses no digits.
fn gather_powers(terms: &mut [Term], variables: &IndexMap<usize, Expression>) {
    let single = |(i, term): (usize, &Term)| (term.members.len() == 1).then(|| (i, &variables[&term.members[0]]));
    let singles: Vec<(usize, &Expression)> = terms.iter().enumerate().filter_map(single).collect();
    let keyed = |&(i, variable): &(usize, &Expression)| {
        variable.as_power().map(|(base, k)| ((base.to_string(), k.to_bits()), i))
    };
    let powers: HashMap<(String, u64), usize> = singles.iter().filter_map(keyed).collect();
    for (base, variable) in
        singles.into_iter().filter(|(_, variable)| !variable.gives_levels() && variable.as_power().is_none())
    {
        let higher = (2..=MAX_DEGREE).map_while(|k| powers.get(&(variable.to_string(), (k as f64).to_bits())));
        for (&i, power) in higher.zip(2..) {
            terms[i].power_of = Some((base, power));
            terms[base].power_of = Some((base, 1));
            terms[base].degree = power;
        }
    }
}

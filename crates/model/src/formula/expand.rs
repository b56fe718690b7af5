//! The algebra of terms: what `+ - * / : ^` make of them.

use fitlab_core::preprocessing::MAX_TERMS;
use indexmap::{IndexMap, IndexSet};

use super::{Expression, Fault, Function, Node, Operator};

/// Bounds the work on a formula whose products mostly repeat one another.
const MOST_PRODUCTS: usize = 2_000_000;

/// The numbers of its variables, in order.
type Term = Vec<usize>;
type Terms = IndexSet<Term>;

pub struct Expanded {
    /// By their text, in the order in which the formula first names them.
    pub variables: IndexMap<String, Expression>,
    /// Single variables, then pairs, and so on.
    pub terms: Vec<Term>,
    pub intercept: bool,
    products: usize,
}

/// `others` are the columns that `.` stands for.
pub fn expand(formula: &Expression, others: &[&str]) -> Result<Expanded, Fault> {
    let mut expanded = Expanded { variables: IndexMap::new(), terms: Vec::new(), intercept: true, products: 0 };
    expanded.terms = expanded.terms_of(formula, others, true)?.into_iter().collect();
    expanded.terms.sort_by_key(Vec::len);
    Ok(expanded)
}

impl Expanded {
    /// Under a minus, where they are not `added`, `1` and `0` change places.
    fn terms_of(&mut self, expression: &Expression, others: &[&str], added: bool) -> Result<Terms, Fault> {
        let fault = |reason: &str| Err(Fault(expression.at, reason.into()));
        match &expression.node {
            &Node::Number(value) if value == 0.0 || value == 1.0 => {
                self.intercept = (value == 1.0) == added;
                Ok(Terms::new())
            }
            Node::Number(_) => fault("the only numbers among the terms are 0 and 1; arithmetic goes inside `I(…)`"),
            Node::Negated(inner) => self.terms_of(inner, others, !added).map(|_| Terms::new()),
            Node::Others => Ok(others.iter().map(|name| self.variable(&Expression::column(name))).collect()),
            Node::Call(Function::Group, inner) => self.terms_of(inner, others, added),
            Node::Column(_) | Node::Call(..) => Ok([self.variable(expression)].into()),
            Node::Chain(first, rest) => {
                let mut terms = self.terms_of(first, others, added)?;
                for (operator, next) in rest {
                    terms = match operator {
                        Operator::Power => self.power(&terms, next)?,
                        _ => {
                            let right = self.terms_of(next, others, added == (*operator != Operator::Minus))?;
                            self.combine(terms, *operator, right, next.at)?
                        }
                    };
                }
                Ok(terms)
            }
        }
    }

    fn variable(&mut self, expression: &Expression) -> Term {
        vec![self.variables.insert_full(expression.to_string(), expression.clone()).0]
    }

    fn combine(&mut self, mut left: Terms, operator: Operator, right: Terms, at: usize) -> Result<Terms, Fault> {
        match operator {
            Operator::Plus => left.extend(right),
            Operator::Minus => right.iter().for_each(|term| _ = left.shift_remove(term)),
            Operator::Colon => left = self.products(&left, &right, at)?,
            Operator::Times => {
                let products = self.products(&left, &right, at)?;
                left.extend(right.into_iter().chain(products));
            }
            Operator::Over => {
                let outer = left.iter().flatten().copied().collect();
                left.extend(self.products(&[outer].into(), &right, at)?);
            }
            _ => return Err(Fault(at, "a comparison goes inside `I(…)`".into())),
        }
        Ok(left)
    }

    /// All products of up to so many of `terms`.
    fn power(&mut self, terms: &Terms, exponent: &Expression) -> Result<Terms, Fault> {
        let order = match exponent.node {
            Node::Number(order) if order >= 1.0 && order.fract() == 0.0 => order as usize,
            _ => return Err(Fault(exponent.at, "expected a whole number; a power of a column is `I(x^0.5)`".into())),
        };
        (1..order.min(terms.len())).try_fold(terms.clone(), |so_far, _| self.products(terms, &so_far, exponent.at))
    }

    fn products(&mut self, left: &Terms, right: &Terms, at: usize) -> Result<Terms, Fault> {
        let mut products = Terms::new();
        for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
            let mut term = [&a[..], b].concat();
            self.products += term.len();
            term.sort_unstable();
            term.dedup();
            products.insert(term);
            if products.len() > MAX_TERMS || self.products > MOST_PRODUCTS {
                return Err(Fault(at, format!("this makes too many products; the limit is {MAX_TERMS} terms")));
            }
        }
        Ok(products)
    }
}

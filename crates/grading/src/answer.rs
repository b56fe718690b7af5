//! An answer as a tree, which says of each value whether and how it is asked for.

use fitlab_core::Vector;
use fitlab_core::optimizers::Stop;
use recipe::{Curve, Weights};
use serde::{Serialize, Serializer};

/// What an exercise returns. Derive it, and the JSON, the template and the checks follow from the type.
///
/// ```
/// #[derive(grading::Answer)]
/// struct Errors {
///     /// on the test rows
///     #[answer(ask)]
///     test_mse: f64,
///     rows: usize,
/// }
/// ```
///
/// A field's comment is its hint in the template. Each word in `#[answer(…)]` is a method of [`Key`]. A field with
/// none is only shown.
pub trait Answer {
    /// Whether it has a field that a submission can be checked on.
    const IS_CHECKED: bool = false;

    fn into_node(self) -> Node;
}

#[derive(Clone)]
pub enum Node {
    Nothing,
    Count(usize),
    Number(f64),
    Flag(bool),
    Word(String),
    List(Vec<Node>),
    Fields(Vec<(&'static Key, Node)>),
    /// Shown as its last value. Any of its points may be given.
    Curve(Box<Curve>),
    /// The first is shown, and each is right.
    OneOf(Vec<Node>),
}

/// Answers that are equally right, of which the first is shown.
pub struct OneOf<T>(pub Vec<T>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Shown,
    Asked,
    /// One of the fields with this role is asked for.
    Either,
    Checked,
}

/// A field of an answer.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub(crate) name: &'static str,
    pub(crate) hint: &'static str,
    pub(crate) role: Role,
    pub(crate) is_in_json: bool,
    pub(crate) allows_more: bool,
    pub(crate) in_any_order: bool,
    pub(crate) allows_fewer: bool,
    pub(crate) is_claim: bool,
    pub(crate) is_by_lambda: bool,
    pub(crate) setting: Option<&'static str>,
}

impl Key {
    pub const fn new(name: &'static str, hint: &'static str) -> Self {
        Self {
            name,
            hint: hint.trim_ascii(),
            role: Role::Shown,
            is_in_json: true,
            allows_more: false,
            in_any_order: false,
            allows_fewer: false,
            is_claim: false,
            is_by_lambda: false,
            setting: None,
        }
    }

    /// A submission must give it.
    pub const fn ask(self) -> Self {
        Self { role: Role::Asked, ..self }
    }

    /// A submission must give it, or another field with this word.
    pub const fn either(self) -> Self {
        Self { role: Role::Either, ..self }
    }

    /// It is checked if given.
    pub const fn check(self) -> Self {
        Self { role: Role::Checked, ..self }
    }

    /// It is left out of the JSON.
    pub const fn unlisted(self) -> Self {
        Self { is_in_json: false, ..self }
    }

    /// A list may go on after the entries asked for.
    pub const fn or_more(self) -> Self {
        Self { allows_more: true, ..self }
    }

    /// A list's entries may come in any order.
    pub const fn any_order(self) -> Self {
        Self { in_any_order: true, ..self }
    }

    /// Any of a list's entries will do.
    pub const fn any_of(self) -> Self {
        Self { in_any_order: true, allows_fewer: true, ..self }
    }

    /// These weights stand for a run that cannot be replayed.
    pub const fn claim(self) -> Self {
        Self { is_claim: true, ..self }
    }

    /// It has a value for each λ, so a search can rule a recipe out by the first.
    pub const fn by_lambda(self) -> Self {
        Self { is_by_lambda: true, ..self }
    }

    /// To give it is to state this setting.
    pub const fn states(self, setting: &'static str) -> Self {
        Self { setting: Some(setting), ..self }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn hint(&self) -> &'static str {
        self.hint
    }

    pub(crate) fn is_required(&self) -> bool {
        matches!(self.role, Role::Asked | Role::Either)
    }
}

impl Node {
    pub(crate) fn fields(&self) -> &[(&'static Key, Node)] {
        if let Self::Fields(fields) = self { fields } else { &[] }
    }

    /// Its numbers, if it is one or a list of them.
    pub(crate) fn numbers(&self) -> Vec<f64> {
        match self {
            Self::Count(count) => vec![*count as f64],
            Self::Number(number) => vec![*number],
            Self::Curve(curve) => vec![curve.last()],
            Self::List(items) => items.iter().flat_map(Self::numbers).collect(),
            Self::OneOf(choices) => choices.first().map(Self::numbers).unwrap_or_default(),
            Self::Fields(fields) => {
                fields.iter().filter(|(key, _)| key.is_required()).flat_map(|(_, node)| node.numbers()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Nothing => serializer.serialize_none(),
            Self::Count(count) => count.serialize(serializer),
            Self::Number(number) => number.serialize(serializer),
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Word(word) => word.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Curve(curve) => curve.last().serialize(serializer),
            Self::OneOf(choices) => choices.first().serialize(serializer),
            Self::Fields(fields) => serializer
                .collect_map(fields.iter().filter(|(key, _)| key.is_in_json).map(|(key, node)| (key.name, node))),
        }
    }
}

macro_rules! answers {
    ($($type:ty: $value:ident => $node:expr,)*) => {$(
        impl Answer for $type {
            fn into_node(self) -> Node {
                let $value = self;
                $node
            }
        }
    )*};
}

answers! {
    Node: node => node,
    usize: count => Node::Count(count),
    f64: number => Node::Number(number),
    bool: flag => Node::Flag(flag),
    String: word => Node::Word(word),
    &str: word => Node::Word(word.into()),
    Vector: values => values.to_vec().into_node(),
    Curve: curve => Node::Curve(Box::new(curve)),
    Stop: stop => serde_json::json!(stop).as_str().unwrap_or_default().into_node(),
    Weights: weights => {
        let padded = weights.may_start_with_zero.then(|| [&[0.0], &weights.values[..]].concat());
        OneOf([weights.values].into_iter().chain(padded).collect()).into_node()
    },
}

impl<T: Answer> Answer for Vec<T> {
    fn into_node(self) -> Node {
        Node::List(self.into_iter().map(T::into_node).collect())
    }
}

impl<T: Answer, const N: usize> Answer for [T; N] {
    fn into_node(self) -> Node {
        Vec::from(self).into_node()
    }
}

impl<T: Answer> Answer for Option<T> {
    fn into_node(self) -> Node {
        self.map_or(Node::Nothing, T::into_node)
    }
}

impl<T: Answer> Answer for OneOf<T> {
    fn into_node(self) -> Node {
        Node::OneOf(self.0.into_iter().map(T::into_node).collect())
    }
}

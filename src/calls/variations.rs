//! Makes new calls that are like a function's tests, and simpler forms of a call, for finding one that fails.
//!
//! A student sees these, so no text or list of a hidden test is ever reused. Only their ranges and letters show.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::value::Value;
use crate::problems::Rng;

/// An order or a relation counts as a rule only if it holds in at least this many examples.
const LEAST_EVIDENCE: usize = 2;

/// What one function's arguments have in common in all of its tests.
pub struct CallShape {
    function: String,
    arguments: Vec<Shape>,
    /// For two arguments, the ways in which their sizes have compared.
    relations: Vec<(usize, usize, BTreeSet<Ordering>)>,
}

enum Shape {
    OneOf(Vec<Value>),
    /// Numbers are counted in steps of one tenth to the power of `decimals`.
    Number {
        range: RangeInclusive<i64>,
        decimals: Option<i32>,
        has_zero: bool,
    },
    Text {
        alphabet: Vec<char>,
        lengths: RangeInclusive<usize>,
    },
    Tuple(Vec<Shape>),
    Many(Box<Collection>),
}

/// A list, a set, or a dictionary as a list of pairs.
struct Collection {
    example: Value,
    item: Shape,
    lengths: RangeInclusive<usize>,
    is_sorted: bool,
    is_distinct: bool,
    /// Its items are lists of one length, as a table's rows are.
    is_rectangular: bool,
}

fn items_of(value: &Value) -> Option<Vec<Value>> {
    match value {
        Value::List(items) | Value::Tuple(items) | Value::Set(items) => Some(items.clone()),
        Value::Dict(pairs) => {
            Some(pairs.iter().map(|(key, value)| Value::Tuple(vec![key.clone(), value.clone()])).collect())
        }
        _ => None,
    }
}

/// A number, or a length.
fn size_of(value: &Value) -> Option<i64> {
    match value {
        Value::Int(number) => Some(*number),
        Value::Text(text) => Some(text.chars().count() as i64),
        _ => items_of(value).map(|items| items.len() as i64),
    }
}

fn span<T: Ord + Copy>(values: impl Iterator<Item = T> + Clone) -> Option<RangeInclusive<T>> {
    Some(values.clone().min()?..=values.max()?)
}

fn is_sorted(items: &[Value]) -> bool {
    items.is_sorted_by(|one, other| one.order(other).is_le())
}

fn is_distinct(items: &[Value]) -> bool {
    Value::set(items.into()).parts().len() == items.len()
}

fn is_rectangular(items: &[Value]) -> bool {
    items.iter().all(|row| matches!(row, Value::List(_)) && size_of(row) == size_of(&items[0]))
}

impl Shape {
    /// `known` is text that students may see, or that names the values which the function knows.
    fn infer(values: &[Value], known: &str) -> Option<Self> {
        let first = values.first()?;
        let is_one_kind =
            values.iter().all(|value| std::mem::discriminant(value) == std::mem::discriminant(first));
        let lengths = || span(values.iter().filter_map(|value| size_of(value).map(|size| size as usize)));
        let only_known = || {
            let is_known = |value: &&Value| match value {
                Value::Text(text) => {
                    ['"', '\'', '`'].iter().any(|quote| known.contains(&format!("{quote}{text}{quote}")))
                }
                _ => matches!(value, Value::None | Value::Bool(_)) || known.contains(&value.to_string()),
            };
            Vec::from_iter(values.iter().filter(is_known).cloned())
        };
        let shape = match first {
            _ if values.iter().all(|value| matches!(value, Value::Int(_) | Value::Float(_))) => {
                Self::number(values)
            }
            Value::Bool(_) if is_one_kind => Some(Self::OneOf(vec![Value::Bool(false), Value::Bool(true)])),
            Value::Text(_) if is_one_kind && only_known().len() < values.len() => {
                Self::text(values, lengths()?)
            }
            Value::Tuple(items) if is_one_kind && lengths()?.count() == 1 => {
                let column = |place| Vec::from_iter(values.iter().map(|value| value.parts()[place]).cloned());
                (0..items.len())
                    .map(|place| Self::infer(&column(place), known))
                    .collect::<Option<_>>()
                    .map(Self::Tuple)
            }
            Value::List(_) | Value::Tuple(_) | Value::Set(_) | Value::Dict(_) if is_one_kind => {
                let all = Vec::from_iter(values.iter().filter_map(items_of));
                let telling = all.iter().filter(|items| items.len() > 1).count() >= LEAST_EVIDENCE;
                let always = |holds: fn(&[Value]) -> bool| telling && all.iter().all(|items| holds(items));
                let lengths = lengths()?;
                Self::infer(&all.concat(), known).map(|item| {
                    Self::Many(Box::new(Collection {
                        example: first.clone(),
                        item,
                        lengths,
                        is_sorted: always(is_sorted),
                        is_distinct: always(is_distinct),
                        is_rectangular: all.iter().all(|items| is_rectangular(items)),
                    }))
                })
            }
            _ => None,
        };
        shape.or_else(|| Some(only_known()).filter(|known| !known.is_empty()).map(Self::OneOf))
    }

    fn number(values: &[Value]) -> Option<Self> {
        let decimals_of = |value: &Value| {
            value.to_string().split_once('.').map(|(_, fraction)| fraction.len().min(3) as i32)
        };
        let decimals = values.iter().filter_map(decimals_of).max();
        let steps = values.iter().filter_map(|value| in_steps(value, decimals));
        let (least, most) = span(steps.clone())?.into_inner();
        // One value alone says nothing of the range, and may be a hidden test's.
        let range = if least == most { least.min(1)..=most.max(9) } else { least..=most };
        Some(Self::Number { range, decimals, has_zero: steps.clone().any(|number| number == 0) })
    }

    /// `None` for texts such as dates, whose form has rules that random characters would break.
    fn text(values: &[Value], lengths: RangeInclusive<usize>) -> Option<Self> {
        let texts =
            values.iter().filter_map(|value| if let Value::Text(text) = value { Some(text) } else { None });
        let alphabet = BTreeSet::from_iter(texts.clone().flat_map(|text| text.chars()));
        let has_a_form = |text: &String| {
            text.contains(char::is_numeric) && text.contains(|other: char| !other.is_numeric())
        };
        let is_formal = 2 * texts.filter(|text| has_a_form(text)).count() > values.len();
        (!is_formal && !alphabet.is_empty())
            .then(|| Self::Text { alphabet: alphabet.into_iter().collect(), lengths })
    }

    fn draw(&self, rng: &mut Rng, size: usize) -> Value {
        let length = |rng: &mut Rng, lengths: &RangeInclusive<usize>| {
            rng.int(*lengths.start() as i64..=(*lengths.end()).min(lengths.start() + size) as i64) as usize
        };
        match self {
            Self::OneOf(values) => values[rng.index(values.len())].clone(),
            Self::Number { range, decimals, .. } => {
                let centre = 0.clamp(*range.start(), *range.end());
                let reach = 3_i64
                    .saturating_pow(size as u32)
                    .saturating_mul(10_i64.pow(decimals.unwrap_or(0) as u32));
                let least = centre.saturating_sub(reach).max(*range.start());
                from_steps(rng.int(least..=centre.saturating_add(reach).min(*range.end())), *decimals)
            }
            Self::Text { alphabet, lengths } => {
                Value::Text((0..length(rng, lengths)).map(|_| rng.pick(alphabet)).collect())
            }
            Self::Tuple(shapes) => Value::Tuple(shapes.iter().map(|shape| shape.draw(rng, size)).collect()),
            Self::Many(many) => {
                many.of((0..length(rng, &many.lengths)).map(|_| many.item.draw(rng, size)).collect())
            }
        }
    }

    fn allows(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Number { range, decimals, has_zero }, _) => in_steps(value, *decimals)
                .is_some_and(|steps| range.contains(&steps) && (*has_zero || steps != 0)),
            (Self::Text { lengths, .. }, Value::Text(text)) => {
                lengths.contains(&text.chars().count()) && text.trim() == text && !text.contains("  ")
            }
            (Self::Tuple(shapes), _) => {
                shapes.iter().zip(value.parts()).all(|(shape, part)| shape.allows(part))
            }
            (Self::Many(many), _) => items_of(value).is_some_and(|items| many.allows(&items)),
            _ => true,
        }
    }

    /// The boldest comes first. They may not all be allowed.
    fn simpler(&self, value: &Value) -> Vec<Value> {
        match (self, value) {
            (Self::Number { range, decimals, .. }, _) => {
                let steps = in_steps(value, *decimals).unwrap_or(0);
                let centre = 0.clamp(*range.start(), *range.end());
                let one = 10_i64.pow(decimals.unwrap_or(0) as u32);
                let nearer =
                    [centre, one, steps / one * one, centre + (steps - centre) / 2, steps - steps.signum()];
                let nearer = nearer.into_iter().filter(|nearer| nearer.unsigned_abs() < steps.unsigned_abs());
                nearer.map(|nearer| from_steps(nearer, *decimals)).collect()
            }
            (Self::Text { .. }, Value::Text(text)) => shorter(&Vec::from_iter(text.chars()))
                .map(|kept| Value::Text(String::from_iter(kept)))
                .collect(),
            (Self::Tuple(shapes), Value::Tuple(items)) => {
                with_one_simpler(items, |place| &shapes[place]).map(Value::Tuple).collect()
            }
            (Self::Many(many), _) => {
                let items = items_of(value).unwrap_or_default();
                shorter(&items)
                    .chain(with_one_simpler(&items, |_| &many.item))
                    .map(|items| many.of(items))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

fn in_steps(value: &Value, decimals: Option<i32>) -> Option<i64> {
    match (value, decimals) {
        (Value::Int(number), None) => Some(*number),
        _ => Some(value.as_number()? * 10_f64.powi(decimals.unwrap_or(0)))
            .filter(|steps| steps.abs() < 1e15)
            .map(|steps| steps.round() as i64),
    }
}

fn from_steps(steps: i64, decimals: Option<i32>) -> Value {
    decimals.map_or(Value::Int(steps), |decimals| Value::Float(steps as f64 / 10_f64.powi(decimals)))
}

/// Each half, and then the whole without each item.
fn shorter<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let (first, second) = items.split_at(items.len() / 2);
    let halves = [first.to_vec(), second.to_vec()].into_iter().filter(|half| half.len() < items.len());
    halves.chain((0..items.len()).map(|place| [&items[..place], &items[place + 1..]].concat()))
}

fn with_one_simpler<'a>(
    items: &'a [Value],
    shape_at: impl Fn(usize) -> &'a Shape,
) -> impl Iterator<Item = Vec<Value>> {
    (0..items.len()).flat_map(move |place| {
        let replaced = move |simpler| [&items[..place], &[simpler], &items[place + 1..]].concat();
        shape_at(place).simpler(&items[place]).into_iter().map(replaced)
    })
}

impl Collection {
    fn of(&self, mut items: Vec<Value>) -> Value {
        if self.is_sorted {
            items.sort_by(Value::order);
        }
        match self.example {
            Value::Tuple(_) => Value::Tuple(items),
            Value::Set(_) => Value::set(items),
            Value::Dict(_) => {
                let mut pairs = Vec::from_iter(
                    items.iter().map(|pair| (pair.parts()[0].clone(), pair.parts()[1].clone())),
                );
                pairs.sort_by(|(one, _), (other, _)| one.order(other));
                pairs.dedup_by(|(one, _), (other, _)| one == other);
                Value::Dict(pairs)
            }
            _ => Value::List(items),
        }
    }

    fn allows(&self, items: &[Value]) -> bool {
        self.lengths.contains(&items.len())
            && items.iter().all(|item| self.item.allows(item))
            && (!self.is_distinct || is_distinct(items))
            && (!self.is_rectangular || is_rectangular(items))
    }
}

impl CallShape {
    /// `examples` are the arguments of each of the function's tests. `None` if they have no clear shape.
    pub fn infer(function: &str, examples: &[Vec<Value>], known: &str) -> Option<Self> {
        let count = examples.iter().map(Vec::len).max().filter(|count| *count > 0)?;
        let examples = Vec::from_iter(examples.iter().filter(|example| example.len() == count));
        let column = |place: usize| Vec::from_iter(examples.iter().map(|example| example[place].clone()));
        let arguments = (0..count).map(|place| Shape::infer(&column(place), known)).collect::<Option<_>>()?;
        let mut relations = Vec::new();
        for (first, second) in (0..count).flat_map(|second| (0..second).map(move |first| (first, second))) {
            let seen = examples
                .iter()
                .map(|example| Some(size_of(&example[first])?.cmp(&size_of(&example[second])?)));
            let seen = seen.collect::<Option<_>>().filter(|_| examples.len() > LEAST_EVIDENCE);
            relations.extend(seen.map(|seen| (first, second, seen)));
        }
        Some(Self { function: function.into(), arguments, relations })
    }

    fn allows(&self, arguments: &[Value]) -> bool {
        let holds = |(first, second, seen): &(usize, usize, BTreeSet<Ordering>)| {
            let is_free = seen.contains(&Ordering::Less) && seen.contains(&Ordering::Greater);
            is_free || seen.contains(&size_of(&arguments[*first]).cmp(&size_of(&arguments[*second])))
        };
        self.relations.iter().all(holds)
            && self.arguments.iter().zip(arguments).all(|(shape, value)| shape.allows(value))
    }

    /// A larger `size` gives larger numbers and longer lists. `None` if this draw broke a rule.
    pub fn draw(&self, rng: &mut Rng, size: usize) -> Option<Vec<Value>> {
        Some(Vec::from_iter(self.arguments.iter().map(|shape| shape.draw(rng, size))))
            .filter(|drawn| self.allows(drawn))
    }

    pub fn simpler(&self, arguments: &[Value]) -> Vec<Vec<Value>> {
        with_one_simpler(arguments, |place| &self.arguments[place])
            .filter(|simpler| self.allows(simpler))
            .collect()
    }

    pub fn call_with(&self, arguments: &[Value]) -> String {
        format!("{}({})\n", self.function, Vec::from_iter(arguments.iter().map(Value::to_string)).join(", "))
    }
}

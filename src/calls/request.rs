//! What a driver is sent. It is JSON with only arrays and strings in it, which Java can read with little code.

use serde_json::{Value as Json, json};

use super::syntax::{Expression, TestCall};
use super::value::Value;

impl TestCall {
    /// The request is `[own names, steps]`. The own names must come from the program, even where the language has
    /// a built-in function of that name. Each step is its source, `"raises"` or `""`, and its tree. Python's driver
    /// runs the source, and the others walk the tree.
    pub fn request(&self, defined: &[String]) -> String {
        let own_names = Vec::from_iter(self.free_names().filter(|name| defined.contains(name)));
        let steps = self.statements.iter().map(|statement| {
            let may_raise = if statement.may_raise { "raises" } else { "" };
            json!([statement.source, may_raise, statement.expression.as_ref().map_or(json!([]), tree)])
        });
        json!([own_names, Vec::from_iter(steps)]).to_string()
    }
}

fn tagged(tag: &str, parts: impl IntoIterator<Item = Json>) -> Json {
    Json::Array([tag.into()].into_iter().chain(parts).collect())
}

fn tree(expression: &Expression) -> Json {
    match expression {
        Expression::Literal(value) => literal(value),
        Expression::Name(name) => json!(["name", name]),
        Expression::Attribute(owner, name) => json!(["attribute", tree(owner), name]),
        Expression::Index(whole, key) => json!(["index", tree(whole), tree(key)]),
        Expression::Call(function, arguments) => {
            tagged("call", [&**function].into_iter().chain(arguments).map(tree))
        }
        Expression::Items(items) => tagged("list", items.iter().map(tree)),
        Expression::Assignment(name, value) => json!(["assign", name, tree(value)]),
    }
}

fn literal(value: &Value) -> Json {
    let parts = || value.parts().into_iter().map(literal);
    match value {
        Value::None | Value::Object(_) => json!(["none"]),
        Value::Bool(truth) => json!(["bool", truth.to_string()]),
        Value::Int(_) | Value::BigInt(_) => json!(["int", value.to_string()]),
        Value::Float(number) => json!(["float", format!("{number:?}").replace("inf", "Infinity")]),
        Value::Text(text) => json!(["str", text]),
        Value::List(_) | Value::Tuple(_) => tagged("list", parts()),
        Value::Set(_) => tagged("set", parts()),
        Value::Dict(_) => tagged("dict", parts()),
    }
}

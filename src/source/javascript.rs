//! Prepares a JavaScript file for having its functions called.

use tree_sitter::Node;

use super::parsed::ParsedSource;

/// The driver defines this function, and is given a way to reach the names that the file does not export.
const HAND_OVER: &str = ";globalThis.snapjudgeNames?.(($$name) => eval($$name));";

/// The same file, in which no top-level statement can stop the later ones, and those that only print are left out.
/// Every line keeps its number.
pub fn without_harmful_top_level(parsed: &ParsedSource) -> String {
    let mut insertions: Vec<(usize, &str)> = Vec::new();
    let mut first_statement = None;
    parsed.walk(|node, depth| {
        let text = parsed.text_of(node);
        let mut wrap = |node: Node, before, after| {
            insertions.extend([(node.start_byte(), before), (node.end_byte(), after)])
        };
        let is_a_directive = first_statement.is_none() && text.starts_with(['"', '\'']);
        match node.kind() {
            _ if depth == 0 => return true,
            _ if !node.is_named() || node.is_extra() || node.kind() == "hash_bang_line" || is_a_directive => {
                return false;
            }
            "lexical_declaration" | "variable_declaration" => {
                for declarator in node.named_children(&mut node.walk()) {
                    let is_plain = declarator
                        .child_by_field_name("name")
                        .is_some_and(|name| name.kind() == "identifier");
                    let value = declarator.child_by_field_name("value").filter(|value| {
                        let is_a_function = value.kind().contains("function") || value.kind() == "class";
                        !is_a_function && !parsed.text_of(*value).contains("await")
                    });
                    // Taking an empty list apart gives `undefined` for each name.
                    let after = if is_plain { ") } catch {} })()" } else { ") } catch { return [] } })()" };
                    value.into_iter().for_each(|value| wrap(value, "(() => { try { return (", after));
                }
            }
            "expression_statement" if text.starts_with("console.") => wrap(node, ";if (false) { ", " }"),
            kind if kind.ends_with("_statement")
                && !["import_statement", "export_statement"].contains(&kind) =>
            {
                wrap(node, ";try { ", " } catch {}");
            }
            _ => {}
        }
        first_statement.get_or_insert(node.start_byte());
        false
    });
    insertions.insert(0, (first_statement.unwrap_or(parsed.text.len()), HAND_OVER));
    if !parsed.is_well_formed() {
        insertions.truncate(1);
    }
    let mut text = String::new();
    let mut copied = 0;
    for (at, words) in insertions {
        text += &parsed.text[copied..at];
        text += words;
        copied = at;
    }
    text + &parsed.text[copied..]
}

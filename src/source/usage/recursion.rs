//! Finds recursion by following the calls between a file's functions.

use std::collections::HashSet;

use super::{CodeUsage, Definition, LeafKind};

/// Each call is compared with every function, so their number is limited.
const MOST_FUNCTIONS: usize = 500;

/// The first call that one function makes to another.
struct CallSite {
    /// The index of the function that is called.
    callee: usize,
    byte: usize,
}

impl CodeUsage<'_> {
    /// The first line on which a function calls itself, directly or through others. A call such as
    /// `self.left.insert(x)` may or may not be recursion, and counts only if `takes_any_owner`.
    pub fn first_recursion(&self, takes_any_owner: bool) -> Option<usize> {
        let functions =
            Vec::from_iter(self.definitions.iter().filter(|one| !one.is_a_class).take(MOST_FUNCTIONS));
        let calls =
            Vec::from_iter(functions.iter().map(|caller| self.calls_in(caller, &functions, takes_any_owner)));
        // A `main` that calls itself to ask again does not meet a requirement for recursion.
        let counts = |&first: &usize| !takes_any_owner || functions[first].name != "main";
        let byte = (0..functions.len()).filter(counts).find_map(|first| call_back_to(first, &calls))?;
        Some(self.line_at(byte))
    }

    /// One call for each of `functions` that `caller` may call.
    fn calls_in(
        &self,
        caller: &Definition,
        functions: &[&Definition],
        takes_any_owner: bool,
    ) -> Vec<CallSite> {
        let first = self.leaves.partition_point(|leaf| leaf.start < caller.bytes.start);
        let inside =
            (first..self.leaves.len()).take_while(|&place| self.leaves[place].start < caller.bytes.end);
        let is_a_call = |&place: &usize| {
            self.leaves[place].kind == LeafKind::Code && self.word_at(Some(place + 1)) == "("
        };
        let mut calls: Vec<CallSite> = Vec::new();
        for place in inside.filter(is_a_call) {
            let owner = self.owner_of(place);
            let may_be = |callee: &Definition| match owner {
                None => true,
                Some(owner) => {
                    callee.is_a_member
                        && (["self", "this"].contains(&owner) || (takes_any_owner && owner != ")"))
                }
            };
            let named = |&callee: &usize| {
                self.same(functions[callee].name, self.leaves[place].text) && may_be(functions[callee])
            };
            let mut callees = Vec::from_iter((0..functions.len()).filter(named));
            // One overload may only pass its work on to another.
            if callees.len() > 1 {
                callees.retain(|&callee| functions[callee].parameters.len() == self.arguments_at(place + 1));
            }
            callees.retain(|&callee| calls.iter().all(|known| known.callee != callee));
            calls.extend(
                callees.into_iter().map(|callee| CallSite { callee, byte: self.leaves[place].start }),
            );
        }
        calls
    }

    /// How many arguments follow the parenthesis at `open`.
    fn arguments_at(&self, open: usize) -> usize {
        let mut depth = 0;
        let mut count = usize::from(self.word_at(Some(open + 1)) != ")");
        for leaf in self.leaves[open..].iter().take(1000).filter(|leaf| leaf.kind != LeafKind::Text) {
            match leaf.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth == 1 => break,
                ")" | "]" | "}" => depth -= 1,
                "," if depth == 1 => count += 1,
                _ => {}
            }
        }
        count
    }
}

/// Follows the calls that start in the function `first`, and gives the position of one that leads back to it.
fn call_back_to(first: usize, calls: &[Vec<CallSite>]) -> Option<usize> {
    let mut seen = HashSet::from([first]);
    let mut waiting = vec![first];
    while let Some(caller) = waiting.pop() {
        if let Some(call) = calls[caller].iter().find(|call| call.callee == first) {
            return Some(call.byte);
        }
        waiting.extend(calls[caller].iter().map(|call| call.callee).filter(|callee| seen.insert(*callee)));
    }
    None
}

//! Moves that must seem to happen at once.

use super::lir::{Instruction, Place};

/// Orders `(to, from)` pairs, whose destinations all differ. A cycle is broken through `spare`, given one of its places.
pub fn sequence(mut moves: Vec<(Place, Place)>, spare: impl Fn(Place) -> Place) -> Vec<Instruction> {
    let mut ordered = Vec::new();
    moves.retain(|(to, from)| to != from);
    while let Some(&(blocked, _)) = moves.first() {
        match moves.iter().position(|(to, _)| moves.iter().all(|(_, from)| from != to)) {
            Some(free) => {
                let (to, from) = moves.swap_remove(free);
                ordered.push(Instruction::copy(to, from));
            }
            None => {
                ordered.push(Instruction::copy(spare(blocked), blocked));
                moves.iter_mut().filter(|(_, from)| *from == blocked).for_each(|(_, from)| *from = spare(blocked));
            }
        }
    }
    ordered
}

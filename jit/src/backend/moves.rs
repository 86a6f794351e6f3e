//! Moves that must seem to happen at once.

use super::lir::Place;

/// Hands over `(to, from)` pairs, whose destinations all differ, in an order that works. A cycle is broken through
/// `spare`, given one of its places.
pub fn sequence(moves: &mut Vec<(Place, Place)>, spare: impl Fn(Place) -> Place, mut copy: impl FnMut(Place, Place)) {
    moves.retain(|(to, from)| to != from);
    while let Some(&(blocked, _)) = moves.first() {
        match moves.iter().position(|(to, _)| moves.iter().all(|(_, from)| from != to)) {
            Some(free) => {
                let (to, from) = moves.swap_remove(free);
                copy(to, from);
            }
            None => {
                copy(spare(blocked), blocked);
                moves.iter_mut().filter(|(_, from)| *from == blocked).for_each(|(_, from)| *from = spare(blocked));
            }
        }
    }
}

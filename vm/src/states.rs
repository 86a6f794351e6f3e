//! What parts of the library keep between calls, filed by type.

use std::any::{Any, TypeId};
use std::hash::BuildHasher;

/// Well over the number of types that are filed.
const PLACES: usize = 128;

/// An open-addressed table. A type's place is a constant, so finding it is usually one comparison.
pub(crate) struct States([Option<(TypeId, Box<dyn Any>)>; PLACES]);

impl Default for States {
    fn default() -> States {
        States([const { None }; PLACES])
    }
}

impl States {
    #[inline(always)]
    pub fn get<State: Any + Default>(&mut self) -> &mut State {
        let wanted = TypeId::of::<State>();
        let mut place = foldhash::fast::FixedState::default().hash_one(wanted) as usize % PLACES;
        if self.0[place].as_ref().is_none_or(|(found, _)| *found != wanted) {
            place = self.search(place, wanted, || Box::<State>::default());
        }
        let (_, state) = self.0[place].as_mut().expect("the place has been filled");
        // SAFETY: a state is filed under its own type.
        unsafe { &mut *std::ptr::from_mut::<dyn Any>(&mut **state).cast() }
    }

    #[inline(never)]
    fn search(&mut self, first: usize, wanted: TypeId, make: fn() -> Box<dyn Any>) -> usize {
        let mut places = (first..PLACES).chain(0..first);
        places.find(|&place| self.0[place].get_or_insert_with(|| (wanted, make())).0 == wanted).expect("there is room")
    }
}

//! What sites that meet many classes need to know of each. Compiled code looks in one direct-mapped table, inline, and has
//! a miss filled by a call. So no new class makes it exit.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use spoor_vm::interp::Ip;
use spoor_vm::interp::site_cache::Word;
use spoor_vm::{Accessor, Class, Function, Object, PlainAccess, Str, Type, Vm};

pub const ENTRIES: usize = 2048;
/// Classes lie at least this many bits of address apart.
pub const CLASS_SHIFT: u32 = 6;

/// Each is answered by a word, which is zero for no.
pub enum Question {
    /// The function that a call goes to.
    Method {
        name: Str,
        scope: Option<&'static Class>,
    },
    /// A packed `PlainSlot`.
    Property {
        name: Str,
        accessor: Accessor,
    },
    IsA(&'static Class),
    Accepts {
        declared: &'static Type,
        scope: Option<&'static Class>,
    },
}

#[derive(Default)]
#[repr(C, align(32))]
pub struct Entry {
    pub question: Cell<usize>,
    pub class: Cell<usize>,
    pub answer: Cell<usize>,
}

#[derive(Default)]
pub struct Answers {
    table: OnceCell<Box<[Entry]>>,
    /// An instruction only ever asks one.
    questions: RefCell<HashMap<Ip, (Rc<Question>, usize)>>,
}

impl Answers {
    pub fn table(&self) -> &[Entry] {
        self.table.get_or_init(|| std::iter::repeat_with(Entry::default).take(ENTRIES).collect())
    }

    /// A copy of a site's question that lasts as long as the site, and what to add to a class's shifted address to find
    /// its entry.
    pub fn intern(&self, site: Ip, question: Question) -> (Rc<Question>, usize) {
        let questions = &mut *self.questions.borrow_mut();
        let salt = questions.len().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - ENTRIES.ilog2());
        questions.entry(site).or_insert_with(|| (Rc::new(question), salt)).clone()
    }

    /// For sites that are about to be freed.
    pub fn forget(&mut self, sites: impl Iterator<Item = Ip>) {
        let questions = self.questions.get_mut();
        // Other questions may come to have the same addresses.
        if sites.filter_map(|site| questions.remove(&site)).count() > 0 {
            self.table.get().into_iter().flatten().for_each(|entry| entry.question.set(0));
        }
    }
}

impl Question {
    fn answer(&self, vm: &mut Vm, object: &Object) -> usize {
        let class = object.class();
        match self {
            Question::Method { name, scope } => plain_method(vm, object, name, *scope).map_or(0, Word::pack),
            Question::Property { name, accessor } => {
                class.plain_slot(name, *accessor, PlainAccess::Read).map_or(0, Word::pack)
            }
            Question::IsA(other) => class.is_a(other).into(),
            Question::Accepts { declared, scope } => declared.always_accepts(vm, class, *scope).into(),
        }
    }
}

/// The method that a call goes to, unless it is static or the call has more to do.
#[inline(always)]
pub fn plain_method(
    vm: &mut Vm,
    object: &Object,
    name: &Str,
    scope: Option<&'static Class>,
) -> Option<&'static Function> {
    vm.machine.speculating = true;
    let resolved = vm.resolve_method(object, name, scope).ok().filter(|resolved| resolved.cacheable);
    vm.machine.speculating = false;
    resolved?.callable.callee.as_function().filter(|method| !method.is_static())
}

pub extern "C" fn learn(
    vm: &mut Vm,
    entry: &Entry,
    question: &Question,
    object: std::mem::ManuallyDrop<Object>,
) -> usize {
    entry.answer.set(question.answer(vm, &object));
    entry.question.set(std::ptr::from_ref(question) as usize);
    entry.class.set(object.class().pack());
    entry.answer.get()
}

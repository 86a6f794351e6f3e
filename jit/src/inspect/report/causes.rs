//! Why compiled code gave up at an op, or has no fast way to do it, in the words of a PHP programmer.
//!
//! The recorder goes on watching an op whose guard has failed. So the cause is whatever it has learnt there since the
//! code was compiled.

use spoor_vm::bytecode::{BinaryOp, Op, Opcode, Operand};
use spoor_vm::interp::Field;
use spoor_vm::value::array::Kind;
use spoor_vm::{Class, Code, Tag, TagSet};

use super::ledger::Site;
use super::{list, title};
use crate::trace::{Events, Facts};

const DEST: usize = Field::Dest as usize;
const A: usize = Field::A as usize;
const B: usize = Field::B as usize;

const EVENTS: [(Events, &str); 5] = [
    (Events::MISSING, "did not exist"),
    (Events::SHARED, "had to be copied, as another variable held it too"),
    (Events::CONVERTED, "was given a value of another type than its other elements"),
    (Events::REFERENCE, "was a reference (&)"),
    (Events::UNUSUAL, "is not a plain declared property"),
];

/// What one op has met, with what to call each part of that.
struct Witness<'a> {
    operands: [String; 4],
    /// The array or object that it looks into.
    container: String,
    result: String,
    is_property: bool,
    facts: &'a Facts,
}

fn variable(code: &Code, operand: Operand) -> Option<String> {
    match operand {
        Operand::Local(slot) => Some(code.local_name(slot).map_or("$this".into(), |name| format!("${name}"))),
        _ => None,
    }
}

fn member(code: &Code, container: Option<String>, opcode: Opcode, key: Operand) -> Option<String> {
    let literal = code.constant(key);
    let text = literal.and_then(|key| key.as_string().map(ToString::to_string));
    Some(match opcode {
        Opcode::ReadProperty(_) | Opcode::HasProperty(_) | Opcode::PropertyStep => {
            format!("{}->{}", container.as_deref().unwrap_or("(...)"), text.or_else(|| variable(code, key))?)
        }
        Opcode::ReadElement(_) | Opcode::HasElement(_) | Opcode::ElementStep => {
            let int = || literal?.as_int().map(|int| int.to_string());
            let key = text.map(|text| format!("'{text}'")).or_else(int).or_else(|| variable(code, key));
            format!("{}[{}]", container?, key.as_deref().unwrap_or("..."))
        }
        _ => return None,
    })
}

/// A path has one for each of its ops.
fn witnesses(site: Site, facts: &[Facts]) -> Vec<Witness<'_>> {
    let Some(code) = site.function.code() else { return Vec::new() };
    let mut place = variable(code, site.op().a);
    let witness = |(op, facts): (&Op, _)| {
        let is_call = matches!(op.opcode, Opcode::Call(_) | Opcode::CallLeaf);
        let name = |operand| variable(code, operand).unwrap_or(if is_call { "an argument" } else { "a value" }.into());
        let mut operands = [op.dest, op.a, op.b, op.c].map(name);
        let container = place.clone().unwrap_or("a value".into());
        let reached = match op.opcode {
            Opcode::Path => None,
            Opcode::ElementStep | Opcode::PropertyStep | Opcode::StaticStep(_) => {
                operands[B] = container.clone();
                place = member(code, place.take(), op.opcode, op.a);
                place.clone()
            }
            Opcode::Act(_) => {
                operands[DEST] = container.clone();
                None
            }
            Opcode::Iterate(_) => variable(code, op.dest).or(Some("an element".into())),
            _ => member(code, place.clone(), op.opcode, op.b),
        };
        let is_property = matches!(op.opcode, Opcode::ReadProperty(_) | Opcode::HasProperty(_) | Opcode::PropertyStep);
        Witness { operands, container, is_property, result: reached.unwrap_or("the result".into()), facts }
    };
    code.ops[site.index as usize..].iter().zip(facts).map(witness).collect()
}

fn types(tags: TagSet, conjunction: &str) -> String {
    list((tags & (TagSet::MIXED | Tag::Undefined)).iter().map(|tag| tag.name().into()), conjunction)
}

fn class_name(class: &&'static Class) -> String {
    String::from_utf8_lossy(class.display_name()).into()
}

fn kind_name(kind: &Kind) -> String {
    let name = match kind {
        Kind::Ints => "a list of ints",
        Kind::Floats => "a list of floats",
        Kind::Bools => "a list of bools",
        Kind::Mixed => "a list of any values",
        Kind::Hash => "an array with keys",
    };
    name.into()
}

/// The recorder only ever adds to its lists.
fn growth<Item>(subject: &str, then: &[Item], now: &[Item], name: impl Fn(&Item) -> String) -> Option<String> {
    let added = now.get(then.len()..).filter(|added| !added.is_empty() && !then.is_empty())?;
    Some(format!("{subject} was {}, then {}", list(then.iter().map(&name), "or"), list(added.iter().map(&name), "or")))
}

impl Witness<'_> {
    fn subjects(&self) -> impl Iterator<Item = (&str, usize)> {
        [A, B, B + 1, DEST].into_iter().map(|field| (self.operands[field].as_str(), field))
    }

    fn event(&self, events: Events) -> Option<String> {
        let events = if self.is_property { events } else { events - Events::UNUSUAL };
        let &(event, text) = EVENTS.iter().find(|(event, _)| events.contains(*event))?;
        let is_whole = (Events::SHARED | Events::CONVERTED).contains(event);
        Some(format!("{} {text}", if is_whole { &self.container } else { &self.result }))
    }

    fn change_since(&self, then: &Facts) -> Option<String> {
        let now = self.facts;
        let retyped = |subject: &str, then: TagSet, now: TagSet| {
            let [old, new] = [then, TagSet::from_bits(now.bits() & !then.bits())].map(|tags| types(tags, "or"));
            (!old.is_empty() && !new.is_empty()).then(|| format!("{subject} was {old}, then {new}"))
        };
        let operand = |(subject, field): (&str, usize)| retyped(subject, then.operands[field], now.operands[field]);
        let bound = |(subject, field): (&str, usize)| {
            (then.references[field] != now.references[field])
                .then(|| format!("{subject} became a reference (&), or ceased to be one"))
        };
        let is_rearranged = then.position != now.position || then.base != now.base;
        self.subjects()
            .filter(|&(_, field)| field != DEST)
            .find_map(operand)
            .or_else(|| growth(&self.container, &then.classes, &now.classes, class_name))
            .or_else(|| growth("the function called", &then.callees, &now.callees, |callee| title(callee)))
            .or_else(|| self.event(now.events - then.events))
            .or_else(|| retyped(&self.result, then.result, now.result))
            .or_else(|| operand((&self.operands[DEST], DEST)))
            .or_else(|| growth(&self.container, &then.kinds, &now.kinds, kind_name))
            .or_else(|| self.subjects().find_map(bound))
            .or_else(|| {
                is_rearranged.then(|| format!("{} had other keys, or had them in another order", self.container))
            })
    }

    fn variety(&self) -> Option<String> {
        let varied = |(subject, field): (&str, usize)| {
            let tags = self.facts.operands[field] & TagSet::MIXED;
            (field != DEST && tags.iter().count() > 1).then(|| format!("{subject} has been {}", types(tags, "and")))
        };
        let classes = &self.facts.classes;
        let of_classes = || format!("{} has been {}", self.container, list(classes.iter().map(class_name), "and"));
        (self.event(self.facts.events & Events::UNUSUAL))
            .or_else(|| self.subjects().find_map(varied))
            .or_else(|| (classes.len() > 1).then(of_classes))
            .or_else(|| self.event(self.facts.events))
    }
}

pub fn change(site: Site, then: &[Facts], now: &[Facts]) -> Option<String> {
    witnesses(site, now).iter().zip(then).find_map(|(witness, then)| witness.change_since(then))
}

pub fn of_exits(site: Site, then: &[Facts], now: &[Facts]) -> String {
    change(site, then, now).unwrap_or_else(|| match site.op().opcode {
        Opcode::Enter => format!("{} was called with another number of arguments", title(site.function)),
        _ => format!("{} met a case that its fast form does not cover", operation(site.op())),
    })
}

pub fn of_slowness(site: Site, facts: &[Facts]) -> String {
    let (operation, variety) = (operation(site.op()), witnesses(site, facts).iter().find_map(Witness::variety));
    variety.map_or_else(
        || format!("{operation}, which has no faster form here"),
        |variety| format!("{operation}, where {variety}"),
    )
}

fn operation(op: &Op) -> &'static str {
    use Opcode::*;
    match op.opcode {
        Binary(BinaryOp::Concat) => "joining strings",
        Binary(_) | BitNot | Not => "a calculation",
        Compare(..) | JumpIf(_) | Switch(_) | IsSet | Instanceof(_) => "a test",
        Cast(_) => "a cast",
        Echo => "echo",
        Move(_) | Path | Act(_) => "an assignment",
        IterateStart { .. } | Iterate(_) | IterateKey | IterateEnd => "foreach",
        NewList | NewRecord | AddElement | SpreadElements => "building an array",
        ReadElement(_) | HasElement(_) => "reading an element",
        ReadProperty(_) | HasProperty(_) | ReadStatic(..) => "reading a property",
        ReadVariable(..) | ReadGlobals | BindGlobal => "finding a variable by its name",
        New(_) => "new",
        Clone => "clone",
        MakeClosure | MakeCallable => "making a closure",
        CallWithArray(_) | AddArgument | SpreadArguments => "a call with named or unpacked arguments",
        Call(_) | CallLeaf | PassVariable => "a call",
        opcode if opcode.prepares_call() => "finding the function to call",
        Enter | JumpIfPassed | LoadCaptures => "taking the arguments",
        Constant | ClassConstant(_) | ClassName(_) => "reading a constant",
        BindStatic | InitializeStatic => "a static variable",
        CheckArgument | CheckReturn => "checking a declared type",
        Return { .. } | ReturnReference => "return",
        MakeGenerator => "starting a generator",
        Yield | YieldFrom => "yield",
        Throw | Catch(_) | Rethrow => "throwing or catching",
        BeginSilence | EndSilence => "the @ operator",
        Include(_) => "include or eval",
        _ => "an operation",
    }
}
